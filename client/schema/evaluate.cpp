// The course of a check, and the keywords about a value's own content.
#include <algorithm>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "client/schema/evaluator.hpp"

namespace parley::internal::schema {
namespace {

/// Sixteen schemas for each level of the deepest message. This is what ends a cycle.
constexpr std::size_t max_nested_checks = 16 * ParseOptions().max_depth;
/// This many fit in any stack, so a flat value pays nothing for the limits.
constexpr std::size_t always_safe_checks = 8;
/// How much of a list of names, of choices or of a pattern a message quotes: a few lines.
constexpr std::size_t longest_quote = 400;

std::string allowed_properties(const ObjectRules& rules) {
  std::string names;
  for (const Property& property : rules.properties)
    if (property.schema != nullptr && names.size() <= longest_quote)
      names += concat(names.empty() ? "" : ", ", in_quotes(property.name));
  return names.empty() || !rules.patterns.empty() ? "" : concat("; the properties are ", excerpt(names, longest_quote));
}

}  // namespace

Verdict Evaluator::run(const Node& root, const Json& value) {
  try {
    check(root, {value, {}});
  } catch (const Stop&) {  // NOLINT(bugprone-empty-catch): what was found so far decides.
  }
  if (budget_.caller_gave_up()) return {Verdict::Status::unchecked, {}, "the check was given up before it finished"};
  // Excuses count only in a second pass: under `not` or `oneOf` they could make a valid value invalid.
  if (!violations_.empty() && met_excuse_ && !std::exchange(excusing_, true)) {
    violations_.clear();
    reason_.clear();
    dynamic_scope_.clear();
    report_ = Report::all;
    depth_ = 0;
    return run(root, value);
  }
  if (!violations_.empty()) return {Verdict::Status::invalid, std::move(violations_)};
  return {reason_.empty() ? Verdict::Status::valid : Verdict::Status::unchecked, {}, std::move(reason_)};
}

void Evaluator::stop_unchecked(std::string_view reason) {
  reason_ = reason;
  throw Stop();
}

void Evaluator::add_violation(const Place& place, std::string message) {
  Violation violation{place.pointer(), std::move(message)};
  if (report_ == Report::first) {
    first_ = std::move(violation);
  } else {
    violations_.push_back(std::move(violation));
  }
  if (violations_.size() >= max_violations) throw Stop();
}

bool Evaluator::pass_over(const Violation& fault, const Subject& subject) {
  if (reason_.empty())
    reason_ = concat("the schema", fault.pointer.empty() ? "" : "'s ", excerpt(fault.pointer), " ", fault.message);
  // Under `not` or `oneOf`, a pass that was only assumed could turn into a violation that is not real.
  if (report_ != Report::all) throw Stop();
  if (subject.seen != nullptr) merge_seen(Seen(subject.seen->size(), true), *subject.seen);
  return true;
}

[[gnu::noinline]] void Evaluator::check_depth() {
  if (depth_ > max_nested_checks)
    stop_unchecked("the schema refers to itself in a cycle, or the value is nested too deeply");
  stack_.check();
}

bool Evaluator::check_rules(const Node& node, const Subject& subject) {
  spend(1);
  if (node.fault != nullptr) return pass_over(*node.fault, subject);
  if (node.nullable && subject.value.is_null() && excuse()) return true;
  if (node.types == 0) return fail(subject.place, [] { return "is not allowed"; });
  if ((node.types & type_bit(subject.value.type())) == 0 && !has_type(subject.value, node.types)) {
    expected(subject, [&] { return describe_types(node.types); });
    miss_ = {&subject.value, node.types};
    return false;
  }
  if (++depth_ > always_safe_checks) check_depth();
  const bool enters = node.resource != nullptr && !node.resource->dynamic_anchors.empty();
  if (enters) dynamic_scope_.push_back(node.resource);
  const bool ok = node.applicators ? check_applicators(node, subject) : check_content(node, subject);
  if (enters) dynamic_scope_.pop_back();
  --depth_;
  return ok;
}

bool Evaluator::check_content(const Node& node, const Subject& subject) {
  for (const Choices& choices : node.choices)
    if (!check_choices(choices, subject)) return false;
  if (node.metaschema) return check_is_schema(node, *node.metaschema, subject);
  if (subject.value.is_object()) return !node.object || check_object(*node.object, subject);
  if (subject.value.is_array()) return !node.array || check_array(*node.array, subject);
  if (subject.value.is_string()) return !node.string || check_string(*node.string, subject);
  return !subject.value.is_number() || !node.number || check_number(*node.number, subject);
}

bool Evaluator::check_choices(const Choices& choices, const Subject& subject) {
  const std::size_t weight = weigh(subject.value);
  spend(weight);
  const std::size_t hash = hash_value(subject.value);
  for (auto choice = std::ranges::lower_bound(choices.sorted, Hashed(hash, 0));
       choice != choices.sorted.end() && choice->first == hash; ++choice) {
    spend(weight);
    if (choices.values[choice->second] == subject.value) return true;
  }
  const bool constant = choices.values.size() == 1;
  expected(subject, [&] {
    spend(weigh(choices.values));
    return excerpt(constant ? choices.values[0].dump() : "one of " + choices.values.dump(), longest_quote);
  });
  miss_ = {&subject.value, 0, constant};
  return false;
}

bool Evaluator::check_number(const NumberRules& rules, const Subject& subject) {
  if (!subject.value.is_integer()) spend(subject.value.digits().size() / 16);
  const auto order = [&](const Json* bound) { return compare_numbers(subject.value, *bound); };
  const auto must_be = [&](std::string_view relation, const Json* bound) {
    return expected(subject, [&] { return concat(relation, bound->dump()); });
  };
  if (rules.minimum != nullptr && !std::is_gteq(order(rules.minimum))) return must_be("at least ", rules.minimum);
  if (rules.maximum != nullptr && !std::is_lteq(order(rules.maximum))) return must_be("at most ", rules.maximum);
  if (rules.above != nullptr && !std::is_gt(order(rules.above))) return must_be("above ", rules.above);
  if (rules.below != nullptr && !std::is_lt(order(rules.below))) return must_be("below ", rules.below);
  return rules.multiple_of == nullptr || is_multiple(subject.value, *rules.multiple_of) ||
         must_be("a multiple of ", rules.multiple_of);
}

bool Evaluator::check_count(const Bounds& bounds, std::size_t count, std::string_view unit, const Subject& subject) {
  return bounds.hold(count) || fail(subject.place, [&] {
           const bool few = count < bounds.min;
           return concat("has too ", few ? "few " : "many ", unit, ": ", std::to_string(count), ", and the ",
                         few ? "minimum" : "maximum", " is ", std::to_string(few ? bounds.min : bounds.max));
         });
}

bool Evaluator::matches(const Pattern& pattern, std::string_view text) {
  if (!matcher_) matcher_.emplace(budget_);
  if (const std::optional<bool> found = matcher_->search(pattern, text)) return *found;
  stop_unchecked(concat("the pattern ", in_quotes(pattern.source()), " could not be matched within the budget"));
}

bool Evaluator::check_string(const StringRules& rules, const Subject& subject) {
  const std::string_view text = subject.value.as_string();
  // A character takes one to four bytes, which usually settles the length without counting.
  if (!rules.length.hold(text.size()) || !rules.length.hold((text.size() + 3) / 4)) {
    spend(text.size() / 16);
    if (!check_count(rules.length, count_code_points(text), "characters", subject)) return false;
  }
  return rules.pattern == nullptr || matches(*rules.pattern, text) || expected(subject, [&] {
           return concat("a match for the pattern ", excerpt(rules.pattern->source(), longest_quote));
         });
}

bool Evaluator::check_array(const ArrayRules& rules, const Subject& subject) {
  const std::size_t size = subject.value.size();
  bool ok = true;
  if (stops(ok, check_count(rules.size, size, "items", subject))) return false;
  const std::size_t described = rules.rest != nullptr ? size : std::min(size, rules.prefix.size());
  for (std::size_t index = 0; index < described; ++index) {
    spend(1);
    const Node& schema = index < rules.prefix.size() ? *rules.prefix[index] : *rules.rest;
    if (stops(ok, check(schema, {subject.value.begin()[index], {&subject.place, {}, index}}))) return false;
    if (subject.seen != nullptr) (*subject.seen)[index] = true;
  }
  if (rules.contains != nullptr && stops(ok, check_contains(rules, subject))) return false;
  return (!rules.unique || check_unique(subject)) && ok;
}

bool Evaluator::check_contains(const ArrayRules& rules, const Subject& subject) {
  std::size_t found = 0;
  for (std::size_t index = 0; index < subject.value.size(); ++index) {
    if (!holds(*rules.contains, {subject.value[index], subject.place})) continue;
    ++found;
    if (subject.seen != nullptr) (*subject.seen)[index] = true;
  }
  return check_count(rules.matches, found, R"(items that match its "contains" schema)", subject);
}

bool Evaluator::check_unique(const Subject& subject) {
  spend(weigh(subject.value) + 8 * subject.value.size());
  const std::vector<Hashed> items = hash_items(subject.value);
  for (auto item = items.begin(); item != items.end(); ++item) {
    for (auto other = item + 1; other != items.end() && other->first == item->first; ++other) {
      spend(weigh(subject.value[item->second]));
      if (subject.value[item->second] == subject.value[other->second])
        return fail({&subject.place, {}, other->second}, [&] {
          return concat("repeats item ", std::to_string(item->second), ", but items must be unique");
        });
    }
  }
  return true;
}

bool Evaluator::check_object(const ObjectRules& rules, const Subject& subject) {
  const auto members = subject.value.members();
  bool ok = true;
  if (!rules.size.hold(members.size()) && stops(ok, check_count(rules.size, members.size(), "properties", subject)))
    return false;
  const bool every_key = !rules.patterns.empty() || rules.names != nullptr;
  std::size_t required = 0;
  std::size_t next = 0;
  for (std::size_t index = 0; index < members.size(); ++index) {
    const auto& [key, value] = members[index];
    spend(1 + key.size() / 16);
    // Members usually come in the schema's order, which saves the lookup.
    const Property* property = nullptr;
    if (next < rules.properties.size() && rules.properties[next].name == key) {
      property = &rules.properties[next++];
    } else if (const auto found = rules.positions.find(key); found != rules.positions.end()) {
      property = &rules.properties[found->second];
      next = found->second + 1;
    }
    if (property != nullptr && property->required) ++required;
    const bool described = property != nullptr && property->schema != nullptr;
    if (described && stops(ok, check(*property->schema, {value, {&subject.place, key}}))) return false;
    if (described && subject.seen != nullptr) (*subject.seen)[index] = true;
    if ((!described || every_key) && stops(ok, check_other_member(rules, subject, index, described))) return false;
  }
  for (std::size_t index = 0; required < rules.required && index < rules.properties.size(); ++index) {
    const Property& property = rules.properties[index];
    spend(1 + property.name.size() / 16);
    if (!property.required || subject.value.contains(property.name)) continue;
    if (property.schema != nullptr && property.schema->has_default && excuse()) continue;
    if (stops(ok, fail({&subject.place, property.name}, [] { return "is required but missing"; }))) return false;
  }
  return (rules.dependencies.empty() || check_dependencies(rules, subject)) && ok;
}

bool Evaluator::check_other_member(const ObjectRules& rules, const Subject& object, std::size_t index, bool described) {
  const Json::Member& member = object.value.members()[index];
  const Place place{&object.place, member.key};
  bool ok = true;
  if (rules.names != nullptr) {
    const Json name(member.key);
    if (!holds(*rules.names, {name, place}))
      ok = fail(place, [&] { return "has a name that " + first_violation(*rules.names, name).message; });
  }
  for (const auto& [pattern, schema] : rules.patterns) {
    if (!matches(*pattern, member.key)) continue;
    described = true;
    ok = ok && check(*schema, {member.value, place});
  }
  if (!described && rules.additional != nullptr) {
    described = true;
    ok = ok && (rules.additional->types == 0 ? fail(place, [&] { return "is not allowed" + allowed_properties(rules); })
                                             : check(*rules.additional, {member.value, place}));
  }
  if (described && object.seen != nullptr) (*object.seen)[index] = true;
  return ok;
}

bool Evaluator::check_dependencies(const ObjectRules& rules, const Subject& subject) {
  bool ok = true;
  for (const Dependency& dependency : rules.dependencies) {
    spend(1 + dependency.trigger.size() / 16);
    if (!subject.value.contains(dependency.trigger)) continue;
    if (dependency.schema != nullptr) {
      if (stops(ok, check(*dependency.schema, subject))) return false;
      continue;
    }
    spend(weigh(*dependency.names));
    const auto words = [&] { return concat("is required when ", in_quotes(dependency.trigger), " is present"); };
    for (const Json& name : *dependency.names)
      if (!subject.value.contains(name.as_string()) && stops(ok, fail({&subject.place, name.as_string()}, words)))
        return false;
  }
  return ok;
}

}  // namespace parley::internal::schema
