#include "toolkit/hub/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_set>

#include "client/base/ascii.hpp"
#include "toolkit/hub/words.hpp"

namespace parley::internal {
namespace {

/// A part of a definition. A term counts for less in a part that is longer than usual. The usual lengths are fixed, so
/// that the scores of different servers can be compared.
struct SearchField {
  float weight;
  float usual_terms;
};
// A name says what a tool is for. Its parameters mostly say what it shares with its neighbours.
constexpr SearchField name_field{3, 3};
constexpr SearchField title_field{1.5F, 4};
constexpr SearchField server_field{1, 1};
constexpr SearchField description_field{1, 15};
constexpr SearchField parameters_field{0.4F, 40};

// BM25's k1 and b, at their customary values.
constexpr float repeat_saturation = 1.2F;
constexpr float length_effect = 0.75F;
/// BM25+: a rare word counts for something even in a long list of parameters.
constexpr float least_strength = 0.35F;
/// A synonym or a related word may be meant in another sense, so the query's own word comes first.
constexpr float synonym_weight = 0.6F;
/// What a query gains by covering all of a name: enough to put `create_issue` before `create_issue_comment`.
constexpr float whole_name_gain = 0.5F;
/// Parameters below this depth of nesting are details of a detail.
constexpr int deepest_parameters = 6;

/// The names, descriptions and choices of the parameters in a schema.
void add_parameter_text(const Json& schema, int depth, std::string& text) {
  if (depth > deepest_parameters || !schema.is_object()) return;
  const auto add = [&](std::string_view words) { text.append(words).push_back(' '); };
  add(schema["description"].string_or(""));
  for (const Json& choice : schema["enum"]) add(choice.string_or(""));
  for (const std::string_view map : {"properties", "$defs", "definitions"}) {
    for (const auto& [name, member] : schema[map].members()) {
      add(name);
      add_parameter_text(member, depth + 1, text);
    }
  }
  add_parameter_text(schema["items"], depth + 1, text);
  for (const std::string_view list : {"anyOf", "oneOf", "allOf"})
    for (const Json& branch : schema[list]) add_parameter_text(branch, depth + 1, text);
}

/// The scores of every tool, numbered across the indexes, as a query's terms are added one by one.
class Ranking {
 public:
  explicit Ranking(std::span<const ToolIndex* const> indexes) : indexes_(indexes) {
    for (const ToolIndex* index : indexes_)
      for (const Offered<Tool>& tool : index->tools()) scores_.push_back({&tool});
  }

  /// A tool gets the best of what the term, its synonyms and its relatives give it.
  void add(const std::string& term) {
    const float rarity = rarity_of(term);
    match(term, rarity, 1);
    // A rare synonym must not outweigh the word that was asked for.
    for (const std::string& synonym : synonyms_of(term))
      match(synonym, std::min(rarity, rarity_of(synonym)), synonym_weight);
    if (const auto family = family_of(term)) match(*family, rarity_of(*family), synonym_weight);
    for (Score* score : matched_) {
      score->total += std::exchange(score->of_term, 0);
      score->name_share += std::exchange(score->name_share_of_term, 0);
    }
    matched_.clear();
  }

  /// A tool whose very name is the query comes first.
  std::vector<Offered<Tool>> best(std::string_view query, std::size_t limit) {
    const bool is_one_word = !query.empty() && query.find(' ') == std::string_view::npos;
    for (Score& score : scores_) {
      score.total *= 1 + whole_name_gain * std::min(score.name_share, 1.0F);
      if (is_one_word && (score.tool->name == query || score.tool->original_name == query))
        score.total = std::numeric_limits<float>::max();
    }
    std::vector<const Score*> order;
    order.reserve(scores_.size());
    for (const Score& score : scores_)
      if (score.total > 0) order.push_back(&score);
    const auto last = order.begin() + static_cast<std::ptrdiff_t>(std::min(limit, order.size()));
    std::partial_sort(order.begin(), last, order.end(), [](const Score* left, const Score* right) {
      return left->total != right->total ? left->total > right->total : left < right;
    });
    std::vector<Offered<Tool>> tools;
    for (const Score* score : std::span(order.begin(), last)) tools.push_back(*score->tool);
    return tools;
  }

 private:
  struct Score {
    const Offered<Tool>* tool;
    float total = 0;
    float name_share = 0;
    float of_term = 0;
    float name_share_of_term = 0;
  };

  [[nodiscard]] float rarity_of(const std::string& term) const {
    std::size_t users = 0;
    for (const ToolIndex* index : indexes_) users += index->uses(term).size();
    return std::log1p((static_cast<float>(scores_.size() - users) + 0.5F) / (static_cast<float>(users) + 0.5F));
  }

  void match(const std::string& term, float rarity, float weight) {
    std::size_t first = 0;
    for (const ToolIndex* index : indexes_) {
      for (const ToolIndex::Use& use : index->uses(term)) {
        Score& score = scores_[first + use.tool];
        if (score.of_term == 0) matched_.push_back(&score);
        score.of_term = std::max(score.of_term, weight * rarity * use.strength);
        score.name_share_of_term = std::max(score.name_share_of_term, weight * use.name_share);
      }
      first += index->tools().size();
    }
  }

  std::span<const ToolIndex* const> indexes_;
  std::vector<Score> scores_;
  std::vector<Score*> matched_;  ///< By the term that is being added.
};

}  // namespace

std::span<const ToolIndex::Use> ToolIndex::uses(const std::string& term) const {
  std::call_once(built_, &ToolIndex::build, this);
  const auto found = uses_.find(term);
  return found == uses_.end() ? std::span<const Use>() : found->second;
}

void ToolIndex::build() const {
  for (std::uint32_t number = 0; number < tools_.size(); ++number) {
    const auto count = [&](std::string_view text, const SearchField& field) {
      const std::vector<std::string> terms = terms_of(text);
      const auto length = static_cast<float>(terms.size());
      const auto add = [&](const std::string& term) {
        std::vector<Use>& uses = uses_[term];
        if (uses.empty() || uses.back().tool != number) uses.push_back({number});
        uses.back().strength += field.weight / (1 - length_effect + length_effect * length / field.usual_terms);
        if (&field == &name_field) uses.back().name_share += 1 / length;
      };
      for (const std::string& term : terms) {
        add(term);
        if (const auto family = family_of(term)) add(*family);
      }
    };
    const Offered<Tool>& tool = tools_[number];
    std::string parameters;
    add_parameter_text(tool.input_schema, 0, parameters);
    count(tool.original_name, name_field);
    count(tool.title.value_or(tool.annotations ? tool.annotations->title.value_or("") : ""), title_field);
    count(tool.server, server_field);
    count(tool.description.value_or(""), description_field);
    count(parameters, parameters_field);
  }
  for (auto& [term, uses] : uses_)
    for (Use& use : uses) use.strength = least_strength + use.strength / (use.strength + repeat_saturation);
}

std::vector<Offered<Tool>> search_tools(std::span<const ToolIndex* const> indexes, std::string_view query,
                                        std::size_t limit) {
  Ranking ranking(indexes);
  std::unordered_set<std::string> seen;
  for (const std::string& term : terms_of(query))
    if (seen.insert(term).second) ranking.add(term);
  return ranking.best(trim_space(query), limit);
}

}  // namespace parley::internal
