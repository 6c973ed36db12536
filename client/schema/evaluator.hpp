#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/schema/budget.hpp"
#include "client/schema/program.hpp"

namespace parley::internal::schema {

/// One check of one value. evaluate.cpp has the keywords about a value's own content, and applicators.cpp those that
/// combine schemas.
class Evaluator {
 public:
  Evaluator(const Program& program, const Json& value, const std::function<bool()>& give_up, const StackLimit& stack)
      : budget_(value, program.nodes.size(), give_up), stack_(stack) {}
  Verdict run(const Node& root, const Json& value);

 private:
  /// Enough for a model to correct a call in one go, and few enough to read.
  static constexpr std::size_t max_violations = 20;

  /// Which items or members some keyword has looked at. It is kept only below an `unevaluated` keyword.
  using Seen = std::vector<bool>;

  /// The value under a schema.
  struct Subject {
    const Json& value;
    const Place& place;
    Seen* seen = nullptr;
  };

  /// How much to say about a failure. Only `all` goes on after the first.
  enum class Report : std::uint8_t { nothing, first, all };

  /// Enough about the last failure to guess which alternative of a union was meant.
  struct Miss {
    const Json* value = nullptr;
    TypeSet types = 0;  ///< Set when the value's type was wrong.
    bool constant = false;
  };

  /// Ends the check early.
  struct Stop {};

  bool check(const Node& node, const Subject& subject) {
    return (node.settled & type_bit(subject.value.type())) != 0 || check_rules(node, subject);
  }
  bool check_rules(const Node& node, const Subject& subject);
  void check_depth();
  bool check_content(const Node& node, const Subject& subject);
  bool check_choices(const Choices& choices, const Subject& subject);
  bool check_number(const NumberRules& rules, const Subject& subject);
  bool check_string(const StringRules& rules, const Subject& subject);
  bool check_array(const ArrayRules& rules, const Subject& subject);
  bool check_contains(const ArrayRules& rules, const Subject& subject);
  bool check_unique(const Subject& subject);
  bool check_object(const ObjectRules& rules, const Subject& subject);
  bool check_other_member(const ObjectRules& rules, const Subject& object, std::size_t index, bool described);
  bool check_dependencies(const ObjectRules& rules, const Subject& subject);
  bool check_count(const Bounds& bounds, std::size_t count, std::string_view unit, const Subject& subject);
  bool matches(const Pattern& pattern, std::string_view text);

  bool check_applicators(const Node& node, const Subject& subject);
  bool check_in_place(const Applicators& rules, const Subject& subject);
  bool check_union(const std::vector<const Node*>& alternatives, bool exclusive, const Subject& subject);
  bool explain_union(const std::vector<const Node*>& alternatives, const Subject& subject);
  bool check_unevaluated(const Node& node, const Subject& subject);
  bool check_is_schema(const Node& metaschema, Dialect dialect, const Subject& subject);
  const Node& dynamic_target(const Applicators& rules);

  /// Whether a schema holds, reporting nothing. What it looked at counts as seen only if it does.
  bool holds(const Node& node, const Subject& subject);
  /// Why a schema does not hold.
  Violation first_violation(const Node& node, const Json& value);
  void merge_seen(const Seen& from, Seen& into);

  /// Notes that a nullable or a default bears on the value, and says whether it counts yet.
  bool excuse() noexcept {
    met_excuse_ = true;
    return excusing_;
  }

  /// Folds one result into `ok`, and says whether to stop looking.
  bool stops(bool& ok, bool passed) const noexcept {
    ok = ok && passed;
    return !passed && report_ != Report::all;
  }
  /// Returns false. The words are put together only if they are wanted.
  bool fail(const Place& place, const auto& words) {
    miss_ = {};
    if (report_ != Report::nothing) add_violation(place, words());
    return false;
  }
  bool expected(const Subject& subject, const auto& words) {
    return fail(subject.place, [&] { return mismatch_at({}, words(), subject.value).message; });
  }
  void add_violation(const Place& place, std::string message);
  bool pass_over(const Violation& fault, const Subject& subject);
  void spend(std::size_t steps) {
    if (!budget_.spend(steps)) stop_unchecked("the schema needs more work than the budget for a value of this size");
  }
  [[noreturn]] void stop_unchecked(std::string_view reason);

  Budget budget_;
  const StackLimit& stack_;
  std::optional<Matcher> matcher_;
  Report report_ = Report::all;
  bool met_excuse_ = false;
  bool excusing_ = false;
  std::vector<Violation> violations_;
  Violation first_;
  Miss miss_;
  std::string reason_;
  std::size_t depth_ = 0;
  std::vector<const Resource*> dynamic_scope_;
};

}  // namespace parley::internal::schema
