// The part of SchemaDiff that compares two alternatives of one family.
#include <algorithm>
#include <cmath>

#include "client/base/text.hpp"
#include "toolkit/contract/schema_diff.hpp"

namespace parley::internal::contract {
namespace {

std::string bound_text(const Bound& bound, End end) {
  if (std::isinf(bound.value)) return "none";
  const auto value = static_cast<double>(end == End::lower ? -bound.value : bound.value);
  return literal_text(value) + (bound.inclusive ? "" : " (exclusive)");
}

/// Zod 4 bounds every integer by what JavaScript holds exactly. No such server could use a larger one before.
bool only_states_javascript_limit(const Bound& one, const Bound& other) {
  constexpr Bound max_safe_integer{0x1p53L - 1};
  return std::min(one, other) == max_safe_integer && std::max(one, other) == Bound();
}

/// Whether a value that meets all of `given` is sure to meet `wanted`.
bool implied(const std::vector<const Json*>& given, const Json& wanted) {
  return std::ranges::any_of(given, [&](const Json* each) {
    const bool whole = each->fits_uint() && wanted.fits_uint() && wanted.as_uint() != 0;
    return whole ? each->as_uint() % wanted.as_uint() == 0 : *each == wanted;
  });
}

bool has_unique_items(const Variant& array) {
  return std::ranges::any_of(array.all("uniqueItems"), [](const Json* flag) { return flag->as_bool(); });
}

}  // namespace

void SchemaDiff::compare_variants(const Variant& before, const Variant& after, const Names& still_returned) {
  allowance_.spend(1 + before.facets.size() + after.facets.size());
  if (!seen_variants_.emplace(before, after, footing_).second) return;
  allowance_.spend(before.weight() + after.weight());
  if (before.whole_numbers() != after.whole_numbers())
    report(if_narrower(after.whole_numbers()),
           concat("the type changed from ", before.type_name(), " to ", after.type_name()));
  compare_bounds(before, after);
  for (const std::string_view keyword : {"multipleOf", "pattern", "format"})
    if (keyword_named(keyword).applies_to(before.family)) compare_listed(keyword, before, after);
  compare_opaque(before, after);
  if (before.family == Family::array) compare_items(before, after);
  if (before.family == Family::object) compare_members(before, after, still_returned);
}

void SchemaDiff::compare_bounds(const Variant& before, const Variant& after) {
  const bool whole = before.whole_numbers() || after.whole_numbers();
  const std::string_view noun = before.family == Family::number   ? ""
                                : before.family == Family::object ? " number of members"
                                                                  : " length";
  for (const End end : {End::lower, End::upper}) {
    const Bound was = before.bound(end, whole);
    const Bound is = after.bound(end, whole);
    if (was != is)
      report(only_states_javascript_limit(was, is) ? Impact::safe : if_narrower(is < was),
             concat(end == End::lower ? "the minimum" : "the maximum", noun, " changed from ", bound_text(was, end),
                    " to ", bound_text(is, end)));
  }
}

void SchemaDiff::compare_listed(std::string_view keyword, const Variant& before, const Variant& after) {
  const auto was = before.all(keyword);
  const auto is = after.all(keyword);
  allowance_.spend(was.size() * is.size());
  // A step of one is the same as the type `integer`, which is compared apart.
  const auto beyond = [](const std::vector<const Json*>& these, const std::vector<const Json*>& those) {
    const auto found =
        std::ranges::find_if(these, [&](const Json* each) { return *each != 1 && !implied(those, *each); });
    return found == these.end() ? Json(nullptr) : **found;
  };
  const Json gone = beyond(was, is);
  const Json added = beyond(is, was);
  if (gone.is_null() && added.is_null()) return;
  const bool undecided = !gone.is_null() && !added.is_null() && !(gone.fits_uint() && added.fits_uint());
  const bool harmful = !(input() ? added : gone).is_null();
  const auto shown = [](const Json& changed, const auto& all) {
    return changed.is_null() && all.size() == 1 ? *all[0] : changed;
  };
  report(undecided ? Impact::review
         : harmful ? Impact::breaking
                   : Impact::safe,
         change_sentence(keyword, shown(gone, was), shown(added, is)));
}

void SchemaDiff::compare_opaque(const Variant& before, const Variant& after) {
  const auto was = before.opaque();
  const auto is = after.opaque();
  if (was.empty() && is.empty()) return;
  std::set<std::string_view> keywords;
  for (const auto* side : {&was, &is})
    for (const Opaque& each : *side) keywords.insert(each.keyword);

  // Patterns decide which members `additionalProperties` covers, so they do not simply add a condition.
  const bool patterns = keywords.contains("patternProperties");
  const auto tangled = [&](const Variant& side) {
    return patterns && !side.all("additionalProperties").empty() &&
           std::ranges::count_if(side.facets, [](const Facet& facet) {
             return facet.schema->contains("properties") || facet.schema->contains("patternProperties") ||
                    facet.schema->contains("additionalProperties");
           }) > 1;
  };
  if ((input() ? is : was).empty() && !patterns) {
    report(Impact::safe, concat("conditions were ", input() ? "removed: " : "added: ", join(keywords)));
  } else if (old_.draft_07() != new_.draft_07() || tangled(before) || tangled(after) ||
             !std::ranges::equal(was, is, {}, &Opaque::label, &Opaque::label)) {
    report(Impact::review, concat("conditions that cannot be compared may have changed: ", join(keywords)));
  } else {
    for (std::size_t index = 0; index < was.size(); ++index) compare_opaque_values(was[index], is[index]);
  }
}

void SchemaDiff::compare_opaque_values(const Opaque& before, const Opaque& after) {
  const Json& was = *before.value;
  const Json& is = *after.value;
  const std::string path = concat(shortened_path(path_), "(", before.keyword, ")");
  bool same = true;
  const auto inside = [&](const Json& old_part, const Json* new_part) {
    allowance_.spend(old_part.is_array() ? weight_of(old_part) : 1);
    if (new_part == nullptr || old_part.is_array()) {
      same = same && new_part != nullptr && old_part == *new_part && !mentions(old_part, {"$ref"});
    } else {
      steps_.push_back({{&old_part}, {new_part}, path, Footing::opaque});
    }
  };
  const Form form = keyword_named(before.keyword).form;
  if (form == Form::schema || form == Form::schema_or_list) {
    inside(was, &is);
  } else if ((form == Form::schemas || form == Form::schema_map) && was.size() == is.size()) {
    for (const auto& [key, part] : was.members()) inside(part, is.find(key));
    for (std::size_t index = 0; was.is_array() && index < was.size(); ++index) inside(was[index], &is[index]);
  } else {
    allowance_.spend(weight_of(was) + weight_of(is));
    same = was == is;
  }
  if (!same) report(Impact::review, concat("its ", before.keyword, " changed"));
}

void SchemaDiff::compare_items(const Variant& before, const Variant& after) {
  if (const bool unique = has_unique_items(after); unique != has_unique_items(before))
    report(if_narrower(unique), unique ? "its items must now be unique" : "its items may now repeat");
  const std::size_t fixed = std::max(before.tuple_size(), after.tuple_size());
  const long double most = std::min(before.bound(End::upper, true), after.bound(End::upper, true)).value;
  for (std::size_t index = 0; index <= fixed && static_cast<long double>(index) < most; ++index) {
    allowance_.spend(1 + before.facets.size() + after.facets.size());
    descend(before.item(index), after.item(index),
            concat(shortened_path(path_), "[", index < fixed ? std::to_string(index) : "", "]"));
  }
}

SchemaDiff::Names SchemaDiff::required_members(const Variant& object, ShapeReader& reader) {
  Names names = object.required();
  // Generators list an input that has a default as required, and the server fills it in all the same.
  const auto has_default = [&](std::string_view name) {
    allowance_.spend(object.facets.size());
    return std::ranges::any_of(reader.expand(object.member(name)).noted,
                               [](const Json* schema) { return schema->contains("default"); });
  };
  if (input()) std::erase_if(names, has_default);
  return names;
}

void SchemaDiff::compare_members(const Variant& before, const Variant& after, const Names& still_returned) {
  const Names was_required = required_members(before, old_);
  const Names is_required = required_members(after, new_);
  const auto was_known = before.declared();
  const auto is_declared = after.declared();
  // An object that declares no members invites any, and one with conditions may speak of others there.
  const bool free_form = (was_known.empty() && !at_root_) || !before.opaque().empty();
  const bool by_pattern = !before.all("patternProperties").empty();
  auto names = was_known;
  for (const auto* more : {&is_declared, &was_required, &is_required}) names.insert(more->begin(), more->end());

  for (const std::string_view name : names) {
    allowance_.spend(1 + name.size() / 16 + before.facets.size() + after.facets.size());
    const std::string path = member_path(path_, name);
    const bool required = is_required.contains(name);
    const bool known = was_known.contains(name) || was_required.contains(name);
    if (was_known.contains(name) && !is_declared.contains(name)) {
      if (!still_returned.contains(name)) {
        report(Impact::breaking, input() ? "the input was removed" : "the output field was removed", path);
      } else if (was_required.contains(name)) {
        report(Impact::breaking, "the output field is no longer guaranteed", path);
      }
    } else if (!known && required && input()) {
      report(Impact::breaking, "there is a new required input", path);
    } else if (!known || (by_pattern && !was_known.contains(name) && is_declared.contains(name))) {
      added_member(name, before, after, free_form || footing_ != Footing::firm);
    } else {
      if (required != was_required.contains(name))
        report(if_narrower(required),
               input() ? (required ? "the input became required" : "the input became optional")
                       : (required ? "the output field is now guaranteed" : "the output field is no longer guaranteed"),
               path);
      descend(before.member(name), after.member(name), path, !was_required.contains(name));
    }
  }
  compare_other_members(before, after, free_form);
}

void SchemaDiff::added_member(std::string_view name, const Variant& before, const Variant& after, bool free_form) {
  const std::string path = member_path(path_, name);
  const Expansion was = old_.expand(before.member(name));
  const bool by_pattern = !before.all("patternProperties").empty();
  const bool maybe_in_use = by_pattern || (input() && free_form && was.allows_anything());
  if (maybe_in_use && !(input() && new_.expand(after.member(name)).allows_anything())) {
    report(Impact::review, "this member is now declared, and may have been in use with other values", path);
    return;
  }
  report(Impact::safe, input() ? "there is a new optional input" : "there is a new output field", path);
  if (!was.allows_anything() && !was.allows_nothing()) descend(before.member(name), after.member(name), path);
}

void SchemaDiff::compare_other_members(const Variant& before, const Variant& after, bool free_form) {
  const bool was_closed = old_.expand(before.member({})).allows_nothing();
  const bool is_closed = new_.expand(after.member({})).allows_nothing();
  const bool was_map = !was_closed && !old_.expand(before.member({})).allows_anything();
  if (was_closed == is_closed || (was_map && !input())) {
    descend(before.member({}), after.member({}), concat(shortened_path(path_), ".*"));
  } else if (is_closed) {
    // Callers send only declared members, unless the object invited others.
    Impact impact = before.all("additionalProperties").empty() ? Impact::safe : Impact::review;
    if (free_form || was_map) impact = Impact::breaking;
    report(input() ? impact : Impact::safe, "the object is now closed to undeclared members");
  } else {
    report(Impact::safe, "the object is now open to undeclared members");
  }
}

}  // namespace parley::internal::contract
