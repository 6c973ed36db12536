#include "toolkit/contract/pairing.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "client/base/text.hpp"

namespace parley::internal::contract {
namespace {

using Tags = std::map<std::string_view, std::string>;

/// What shows of an alternative from the outside.
struct Profile {
  const Variant* variant = nullptr;
  Tags tags{};
  std::set<std::string> traits{};
  bool taken = false;
};

void add_traits(std::set<std::string>& traits, const std::string& prefix, const Json& value, int levels,
                Allowance& allowance) {
  allowance.spend(1 + (prefix.size() + value.string_or({}).size()) / 16);
  traits.insert(value.is_array() || value.is_object() ? prefix : concat(prefix, "=", value.dump()));
  if (levels == 0) return;
  for (const Json& item : value) add_traits(traits, prefix, item, levels - 1, allowance);
  for (const auto& [key, member] : value.members())
    if (key != "description" && key != "$defs")
      add_traits(traits, concat(prefix, "/", key), member, levels - 1, allowance);
}

Profile profile_of(const Variant& variant, Allowance& allowance) {
  constexpr int levels = 3;
  Profile profile{&variant};
  for (const Facet& facet : variant.facets) add_traits(profile.traits, "", *facet.schema, levels, allowance);
  profile.tags = variant.tags();
  return profile;
}

bool contradict(const Tags& left, const Tags& right) {
  return std::ranges::any_of(left, [&](const auto& tag) {
    const auto other = right.find(tag.first);
    return other != right.end() && other->second != tag.second;
  });
}

Profile* most_alike(const Profile& source, const std::vector<Profile*>& candidates, Allowance& allowance) {
  Profile* best = nullptr;
  std::tuple<std::size_t, bool, bool> least;
  for (Profile* candidate : candidates) {
    allowance.spend((source.traits.size() + candidate->traits.size()) / 4);
    std::vector<std::string_view> differing;
    std::ranges::set_symmetric_difference(source.traits, candidate->traits, std::back_inserter(differing));
    const auto same_text = [&](const Facet& left, const Facet& right) {
      allowance.spend(weight_of(*left.schema));
      return *left.schema == *right.schema;
    };
    const bool twin =
        differing.empty() && std::ranges::equal(source.variant->facets, candidate->variant->facets, same_text);
    const std::tuple distance{differing.size(), !twin, candidate->taken};
    if (best == nullptr || distance < least) std::tie(best, least) = std::tuple(candidate, distance);
  }
  return best;
}

/// The targets of one family.
class Candidates {
 public:
  void add(const Variant& target) { profiles_.push_back({&target}); }

  Partner partner_of(const Variant& variant, bool only_source, Allowance& allowance) {
    if (profiles_.empty()) return {};
    if (profiles_.size() == 1 && only_source) return {profiles_.front().variant};
    if (by_tags_.empty()) index(allowance);
    const Profile source = profile_of(variant, allowance);
    const auto tagged = by_tags_.find(source.tags);
    const std::vector<Profile*> possible =
        source.tags.empty() || tagged == by_tags_.end() ? compatible(source, allowance) : tagged->second;
    Profile* best = most_alike(source, possible, allowance);
    if (best == nullptr) return {};
    best->taken = true;
    return {best->variant, possible.size() > 1};
  }

 private:
  void index(Allowance& allowance) {
    for (Profile& profile : profiles_) {
      profile = profile_of(*profile.variant, allowance);
      by_tags_[profile.tags].push_back(&profile);
    }
  }

  std::vector<Profile*> compatible(const Profile& source, Allowance& allowance) {
    allowance.spend(profiles_.size() * (1 + source.tags.size()));
    std::vector<Profile*> found;
    for (Profile& profile : profiles_)
      if (!contradict(source.tags, profile.tags)) found.push_back(&profile);
    return found;
  }

  std::vector<Profile> profiles_;
  std::map<Tags, std::vector<Profile*>> by_tags_;
};

/// How many members keep the values of `source` from being values of `target`.
std::size_t misfit_members(const Variant& source, const Variant& target, Flow flow) {
  const auto count_missing = [](const std::set<std::string_view>& names, const Variant& object) {
    std::set<std::string_view> known = object.declared();
    known.merge(object.required());
    return static_cast<std::size_t>(std::ranges::count_if(names, [&](auto name) { return !known.contains(name); }));
  };
  return count_missing(target.required(), source) +
         (flow == Flow::input ? count_missing(source.declared(), target) : 0);
}

}  // namespace

bool drop_poor_partners(const std::vector<Variant>& sources, std::vector<Partner>& partners, Flow flow,
                        Allowance& allowance) {
  std::vector<std::size_t> misfits(sources.size());
  std::map<const Variant*, std::size_t> fewest;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const Variant* target = partners[index].variant;
    if (target == nullptr || target->family != Family::object) continue;
    allowance.spend(sources[index].weight() + target->weight());
    misfits[index] = misfit_members(sources[index], *target, flow);
    std::size_t& least = fewest.try_emplace(target, misfits[index]).first->second;
    least = std::min(least, misfits[index]);
  }
  bool dropped_a_guess = false;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    if (misfits[index] == fewest[partners[index].variant]) continue;
    dropped_a_guess = dropped_a_guess || partners[index].guessed;
    partners[index] = {};
  }
  return dropped_a_guess;
}

std::vector<Partner> find_partners(const std::vector<Variant>& sources, const std::vector<Variant>& targets,
                                   Allowance& allowance) {
  std::map<Family, Candidates> candidates;
  std::map<Family, std::size_t> counts;
  for (const Variant& target : targets) candidates[target.family].add(target);
  for (const Variant& source : sources) ++counts[source.family];
  std::vector<Partner> partners;
  partners.reserve(sources.size());
  for (const Variant& source : sources)
    partners.push_back(candidates[source.family].partner_of(source, counts[source.family] == 1, allowance));
  return partners;
}

}  // namespace parley::internal::contract
