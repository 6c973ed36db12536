#include "toolkit/contract/schema_diff.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"

namespace parley::internal::contract {
namespace {

using Notes = std::map<std::string_view, std::map<std::string, Json>>;

Notes notes_in(const Conjunction& schemas, Allowance& allowance) {
  Notes notes;
  for (const Json* schema : schemas) {
    allowance.spend(schema->size());
    for (const auto& [key, value] : schema->members()) {
      const Treatment treatment = keyword_named(key).treatment;
      if (treatment != Treatment::note && treatment != Treatment::unknown) continue;
      allowance.spend(weight_of(value));
      notes[key].emplace(literal_text(value), value);
    }
  }
  return notes;
}

/// A value that only `these` has, or null.
Json first_not_in(const std::map<std::string, Json>& these, const std::map<std::string, Json>& those) {
  for (const auto& [text, value] : these)
    if (!those.contains(text)) return value.is_null() ? Json("null") : value;
  return nullptr;
}

/// Whether a default only says what the absence of a value is taken to mean anyway.
bool is_blank(const Json& value) {
  return value.is_null() || value == false || value == "" || value == Json() || value == Json::array();
}

std::string some_of(const std::vector<std::string>& values) {
  constexpr std::size_t most = 5;
  const std::string shown = join(std::span(values).first(std::min(values.size(), most)));
  return values.size() <= most ? shown : concat(shown, " and ", std::to_string(values.size() - most), " more");
}

}  // namespace

std::string shortened_path(std::string_view path) {
  constexpr std::size_t longest = 400;
  if (path.size() <= longest) return std::string(path);
  return repair_utf8(concat(path.substr(0, longest / 3), "...", path.substr(path.size() - longest / 2)));
}

std::string member_path(std::string_view parent, std::string_view name) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  const bool word = !name.empty() && name.size() < 100 && name.find_first_not_of(plain) == std::string_view::npos;
  return shortened_path(word ? concat(parent, ".", name) : concat(parent, "[", in_quotes(name), "]"));
}

std::string change_sentence(std::string_view what, const Json& before, const Json& after) {
  constexpr std::size_t longest = 60;
  const std::string name = excerpt(what);
  const std::string was = before.dump();
  const std::string is = after.dump();
  if (before.is_null()) return concat(name, " was added: ", excerpt(is, longest));
  if (after.is_null()) return concat(name, " was removed; it was ", excerpt(was, longest));
  // Long texts are shown from just before they part.
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(was, is).in1 - was.begin());
  const std::size_t space = was.rfind(' ', same - std::min(same, longest / 4));
  const std::size_t skip = same < longest / 2 || space == std::string::npos ? 0 : space + 1;
  const auto shown = [&](const std::string& text) {
    return (skip != 0 ? "..." : "") + excerpt(text.substr(skip), longest);
  };
  return concat(name, " changed from ", shown(was), " to ", shown(is));
}

Change field_change(Impact impact, std::string path, std::string_view field, const Json& before, const Json& after) {
  Change change{impact, std::move(path), change_sentence(field, before, after)};
  if (field != "description" && field != "title" && field != "instructions") return change;
  if (before.is_string()) change.old_text = before.as_string();
  if (after.is_string()) change.new_text = after.as_string();
  return change;
}

void diff_schemas(const Json& before, const Json& after, Flow flow, const std::string& path,
                  std::vector<Change>& changes) {
  if (before != after) SchemaDiff(before, after, flow, changes).run(path);
}

SchemaDiff::SchemaDiff(const Json& before, const Json& after, Flow flow, std::vector<Change>& changes)
    : old_root_(before),
      new_root_(after),
      flow_(flow),
      changes_(changes),
      old_(before, allowance_),
      new_(after, allowance_) {}

void SchemaDiff::run(const std::string& path) {
  const Json arguments = input() ? Json{{"type", "object"}} : Json();
  descend({&arguments, &old_root_}, {&arguments, &new_root_}, path);
  try {
    for (; !steps_.empty(); steps_.pop_front(), at_root_ = false) compare(steps_.front());
  } catch (const Allowance::Spent&) {
    report(Impact::review, "the schema changed, and is too intricate to compare in full", path);
  }
}

void SchemaDiff::compare(const Step& step) {
  path_ = step.path;
  footing_ = step.footing;
  in_one_alternative_ = step.in_one_alternative;
  const Expansion before = old_.expand(step.before);
  const Expansion after = new_.expand(step.after);
  std::string obstacle = before.obstacle.empty() ? after.obstacle : before.obstacle;
  if (obstacle.empty()) {
    compare_notes(before.noted, after.noted, step.may_be_omitted);
    const Shape& was = old_.shape(before.alternatives);
    const Shape& is = new_.shape(after.alternatives);
    if (was.exact && is.exact) {
      compare_shapes(was, is);
      return;
    }
    obstacle = "it puts further conditions on a list of values";
  }
  if (!same_without_references(step)) report(Impact::review, "this cannot be compared, because " + obstacle);
}

bool SchemaDiff::same_without_references(const Step& step) {
  return old_.draft_07() == new_.draft_07() &&
         std::ranges::equal(step.before, step.after, [&](const Json* before, const Json* after) {
           allowance_.spend(weight_of(*before));
           return *before == *after && !mentions(*before, {"$ref", "$dynamicRef", "$recursiveRef"});
         });
}

void SchemaDiff::compare_notes(const Conjunction& before, const Conjunction& after, bool may_be_omitted) {
  Notes was = notes_in(before, allowance_);
  Notes is = notes_in(after, allowance_);
  for (const auto& note : is) was[note.first];
  for (const auto& [keyword, old_values] : was) {
    const Json lost = first_not_in(old_values, is[keyword]);
    const Json gained = first_not_in(is[keyword], old_values);
    if (lost.is_null() && gained.is_null()) continue;
    // A call that leaves the input out is still valid, but may no longer do the same.
    const auto is_significant = [](const auto& note) { return !is_blank(note.second); };
    const bool new_default =
        keyword == "default" && input() && may_be_omitted &&
        (std::ranges::any_of(old_values, is_significant) || std::ranges::any_of(is[keyword], is_significant));
    const bool harmless = keyword_named(keyword).treatment == Treatment::note && !new_default;
    allowance_.spend(1);
    changes_.push_back(field_change(harmless ? Impact::safe : Impact::review, path_, keyword, lost, gained));
  }
}

void SchemaDiff::compare_shapes(const Shape& before, const Shape& after) {
  if (!seen_shapes_.emplace(&before, &after, footing_).second) return;
  if (!input() && after.literals.empty() && after.variants.empty() &&
      !(before.literals.empty() && before.variants.empty())) {
    report(Impact::breaking, "it is no longer returned");
    return;
  }

  // Each alternative of the side that must be the smaller needs a partner that holds it.
  const std::vector<Variant>& sources = (input() ? before : after).variants;
  std::vector<Partner> partners = find_partners(sources, (input() ? after : before).variants, allowance_);
  const bool dropped_a_guess = drop_poor_partners(sources, partners, flow_, allowance_);
  struct Sharing {
    std::size_t sources = 0;
    Names declared{};
  };
  std::map<const Variant*, Sharing> sharing;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    Sharing& shared = sharing[partners[index].variant];
    ++shared.sources;
    if (!input()) shared.declared.merge(sources[index].declared());
  }

  const Footing footing = footing_;
  const bool in_one_alternative = in_one_alternative_;
  std::set<const Variant*> paired;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const auto& [partner, guessed] = partners[index];
    if (partner == nullptr) continue;
    const Variant& source = sources[index];
    paired.insert({&source, partner});
    footing_ = guessed ? std::max(footing, Footing::guessed) : footing;
    in_one_alternative_ = in_one_alternative || sharing[partner].sources > 1;
    compare_variants(input() ? source : *partner, input() ? *partner : source, sharing[partner].declared);
  }
  footing_ = dropped_a_guess ? std::max(footing, Footing::guessed) : footing;
  in_one_alternative_ = in_one_alternative;
  const Surplus lost = surplus(before, after, paired, "one kind of ");
  report_surplus(lost, surplus(after, before, paired, "another kind of "));
}

SchemaDiff::Surplus SchemaDiff::surplus(const Shape& shape, const Shape& other, const std::set<const Variant*>& paired,
                                        std::string_view unpaired_kind) {
  Surplus found;
  std::set<Family> listed;
  std::set<Family> open;
  allowance_.spend(other.literals.size() + other.variants.size());
  for (const auto& literal : other.literals) listed.insert(family_of(literal.second));
  for (const Variant& variant : other.variants) open.insert(variant.family);

  for (const auto& [text, value] : shape.literals) {
    allowance_.spend(1 + text.size() / 16);
    if (other.literals.contains(text)) continue;
    std::optional<bool> held = false;
    for (auto variant = other.variants.begin(); variant != other.variants.end() && held != true; ++variant) {
      allowance_.spend(variant->weight());
      if (const auto accepted = variant->accepts(value); accepted != false) held = accepted;
    }
    if (held == true) continue;
    found.doubtful = found.doubtful || !held;
    const Family family = family_of(value);
    if (listed.contains(family) || open.contains(family)) {
      found.values.push_back(excerpt(text, 60));
    } else {
      found.types.emplace(family_name(family));
    }
  }
  for (const Variant& variant : shape.variants) {
    if (paired.contains(&variant)) continue;
    allowance_.spend(variant.weight());
    std::string name(variant.type_name());
    if (listed.contains(variant.family)) name = concat("any ", name, " beyond the listed values");
    if (open.contains(variant.family)) name = concat(unpaired_kind, name);
    for (const auto& [tag, value] : variant.tags()) name += excerpt(concat(" (", tag, ": ", value, ")"));
    found.types.insert(name);
    // The listed values may be all that a short range has.
    const long double span = variant.bound(End::upper, true).value + variant.bound(End::lower, true).value;
    if (variant.whole_numbers() && span < static_cast<long double>(other.literals.size()) &&
        listed.contains(variant.family))
      found.doubtful = true;
  }
  return found;
}

void SchemaDiff::report_surplus(const Surplus& lost, const Surplus& gained) {
  const auto types = [](const Surplus& side) { return some_of({side.types.begin(), side.types.end()}); };
  const Impact harm = (input() ? lost : gained).doubtful ? Impact::review : Impact::breaking;
  const Impact of_loss = input() ? harm : Impact::safe;
  const std::string_view no_longer = input() ? "it no longer accepts " : "it no longer returns ";
  const std::string_view now = input() ? "it now accepts " : "it may now return ";

  if (!lost.types.empty() && !gained.types.empty()) {
    report(harm, concat("the type changed from ", types(lost), " to ", types(gained)));
  } else if (!lost.types.empty()) {
    report(of_loss, concat(no_longer, types(lost)));
  } else if (!gained.types.empty()) {
    report(input() ? Impact::safe : harm, concat(now, types(gained)));
  }
  if (!lost.values.empty()) report(of_loss, concat(no_longer, some_of(lost.values)));
  // A new value in an output is safe, unless it may be an old one renamed.
  if (!gained.values.empty())
    report(input() || lost.values.empty() ? Impact::safe : Impact::review, concat(now, some_of(gained.values)));
}

void SchemaDiff::report(Impact impact, std::string message, const std::string& path) {
  if (footing_ == Footing::opaque || (footing_ == Footing::guessed && impact == Impact::breaking))
    impact = Impact::review;
  if (in_one_alternative_) message.insert(0, "in one alternative, ");
  changes_.push_back({impact, path, std::move(message)});
}

}  // namespace parley::internal::contract
