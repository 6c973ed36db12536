// The keywords that combine schemas.
#include <algorithm>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "client/schema/evaluator.hpp"
#include "client/schema/keywords.hpp"

namespace parley::internal::schema {

void Evaluator::merge_seen(const Seen& from, Seen& into) {
  spend(from.size() / 4);
  for (std::size_t index = 0; index < from.size(); ++index)
    if (from[index]) into[index] = true;
}

bool Evaluator::holds(const Node& node, const Subject& subject) {
  Seen seen(subject.seen != nullptr ? subject.seen->size() : 0);
  spend(1 + seen.size() / 64);
  const Report outer = std::exchange(report_, Report::nothing);
  const bool ok = check(node, {subject.value, subject.place, subject.seen != nullptr ? &seen : nullptr});
  report_ = outer;
  if (ok && subject.seen != nullptr) merge_seen(seen, *subject.seen);
  return ok;
}

Violation Evaluator::first_violation(const Node& node, const Json& value) {
  const Report outer = std::exchange(report_, Report::first);
  check(node, {value, {}});
  report_ = outer;
  return std::move(first_);
}

bool Evaluator::check_applicators(const Node& node, const Subject& subject) {
  const Applicators& rules = *node.applicators;
  const Node* rest = subject.value.is_array()    ? rules.unevaluated_items
                     : subject.value.is_object() ? rules.unevaluated_properties
                                                 : nullptr;
  // What the schemas around this one have seen does not count for its own `unevaluated` keyword.
  Seen seen(rest != nullptr ? subject.value.size() : 0);
  spend(seen.size() / 64);
  const Subject inner{subject.value, subject.place, rest != nullptr ? &seen : subject.seen};
  bool ok = true;
  if (stops(ok, check_content(node, inner)) || stops(ok, check_in_place(rules, inner))) return false;
  if (rest == nullptr) return ok;
  if (subject.seen != nullptr) merge_seen(Seen(seen.size(), true), *subject.seen);
  return ok && check_unevaluated(*rest, inner);
}

bool Evaluator::check_in_place(const Applicators& rules, const Subject& subject) {
  bool ok = true;
  if (rules.reference != nullptr && stops(ok, check(*rules.reference, subject))) return false;
  if (rules.dynamic_reference != nullptr && stops(ok, check(dynamic_target(rules), subject))) return false;
  spend(rules.all_of.size());
  for (const Node* part : rules.all_of)
    if (stops(ok, check(*part, subject))) return false;
  if (!rules.any_of.empty() && stops(ok, check_union(rules.any_of, false, subject))) return false;
  if (!rules.one_of.empty() && stops(ok, check_union(rules.one_of, true, subject))) return false;
  if (rules.negated != nullptr && holds(*rules.negated, {subject.value, subject.place}))
    return fail(subject.place, [] { return R"(matches the schema under "not", which is forbidden)"; });
  if (rules.condition == nullptr) return ok;
  const Node* branch = holds(*rules.condition, subject) ? rules.then : rules.otherwise;
  return (branch == nullptr || check(*branch, subject)) && ok;
}

const Node& Evaluator::dynamic_target(const Applicators& rules) {
  if (rules.dynamic_anchor.empty()) return *rules.dynamic_reference;
  for (const Resource* resource : dynamic_scope_) {
    spend(1 + rules.dynamic_anchor.size() / 16);
    const auto found = resource->dynamic_anchors.find(rules.dynamic_anchor);
    if (found != resource->dynamic_anchors.end()) return *found->second;
  }
  return *rules.dynamic_reference;
}

bool Evaluator::check_union(const std::vector<const Node*>& alternatives, bool exclusive, const Subject& subject) {
  std::optional<std::size_t> matched;
  for (std::size_t index = 0; index < alternatives.size(); ++index) {
    if (!holds(*alternatives[index], subject)) continue;
    if (!exclusive && subject.seen == nullptr) return true;
    if (exclusive && matched)
      return fail(subject.place, [&] {
        return concat("must match exactly one alternative, but matches both ", std::to_string(*matched + 1), " and ",
                      std::to_string(index + 1));
      });
    matched = index;
  }
  if (matched) return true;
  const auto words = [&] {
    return concat("matches none of its ", std::to_string(alternatives.size()), " alternatives");
  };
  fail(subject.place, words);
  return report_ == Report::all && explain_union(alternatives, subject);
}

/// Replaces the last violation with a better one. If the budget runs out meanwhile, the plain one stands.
bool Evaluator::explain_union(const std::vector<const Node*>& alternatives, const Subject& subject) {
  // More reasons than this no longer read as one sentence.
  constexpr std::size_t max_listed = 6;
  const auto members = subject.value.members();
  const auto is_member = [&](const Json* value) {
    spend(members.size());
    return std::ranges::any_of(members, [&](const Json::Member& member) { return &member.value == value; });
  };
  TypeSet types = 0;
  std::vector<const Node*> same_type;
  std::vector<const Node*> same_tag;
  for (const Node* alternative : alternatives) {
    holds(*alternative, {subject.value, subject.place});
    if (miss_.value == &subject.value && miss_.types != 0) {
      types |= miss_.types;
      continue;
    }
    same_type.push_back(alternative);
    if (!miss_.constant || !is_member(miss_.value)) same_tag.push_back(alternative);
  }
  const std::vector<const Node*>& meant = same_tag.empty() ? same_type : same_tag;
  const std::size_t plain = violations_.size() - 1;
  if (meant.empty()) {
    violations_[plain] = mismatch_at(subject.place, describe_types(types), subject.value);
  } else if (meant.size() == 1) {
    check(*meant.front(), {subject.value, subject.place});
    violations_.erase(violations_.begin() + static_cast<std::ptrdiff_t>(plain));
  } else {
    for (std::size_t index = 0; index < std::min(meant.size(), max_listed); ++index) {
      const Violation why = first_violation(*meant[index], subject.value);
      violations_[plain].message +=
          concat(index == 0 ? ": either " : "; or ", why.pointer.empty() ? "it" : "its " + excerpt(why.pointer), " ",
                 why.message);
    }
  }
  return false;
}

bool Evaluator::check_unevaluated(const Node& node, const Subject& subject) {
  spend(subject.value.size());
  const auto members = subject.value.members();
  bool ok = true;
  for (std::size_t index = 0; index < subject.value.size(); ++index) {
    if ((*subject.seen)[index]) continue;
    const bool passed = members.empty() ? check(node, {subject.value[index], {&subject.place, {}, index}})
                                        : check(node, {members[index].value, {&subject.place, members[index].key}});
    if (stops(ok, passed)) return false;
  }
  return ok;
}

bool Evaluator::check_is_schema(const Node& metaschema, Dialect dialect, const Subject& subject) {
  if (!subject.value.is_object()) return subject.value.is_bool() || expected(subject, [] { return a_schema; });
  bool ok = true;
  const auto members = subject.value.members();
  for (std::size_t index = 0; index < members.size(); ++index) {
    const Json::Member& member = members[index];
    spend(4 + 4 * member.value.size());
    const Keyword* keyword = find_keyword(member.key, dialect);
    if (keyword == nullptr) continue;
    if (subject.seen != nullptr) (*subject.seen)[index] = true;
    const Place place{&subject.place, member.key};
    if (const std::string_view shape = unmet_shape(keyword->shape, member.value); !shape.empty()) {
      ok = expected({member.value, place}, [&] { return shape; });
      continue;
    }
    for_each_subschema(keyword->shape, member.value, place, [&](const Json& part, const Place& where) {
      ok = check(metaschema, {part, where}) && ok;
    });
  }
  return ok;
}

}  // namespace parley::internal::schema
