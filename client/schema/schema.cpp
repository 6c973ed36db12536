#include "parley/schema.hpp"

#include <atomic>
#include <utility>

#include "client/schema/evaluator.hpp"

namespace parley {
namespace {

Verdict check_value(const internal::schema::Program& program, const Json& value, const std::function<bool()>& give_up,
                    const internal::StackLimit& stack) {
  return internal::schema::Evaluator(program, value, give_up, stack).run(program.nodes.front(), value);
}

/// The check moves to another thread, but `give_up` is still called on this one.
Verdict check_deep_value(const internal::schema::Program& program, const Json& value,
                         const std::function<bool()>& give_up) {
  std::atomic<bool> given_up = false;
  const auto ask = [&] {
    if (!given_up && give_up && give_up()) given_up = true;
  };
  Verdict verdict;
  const auto check = [&](const internal::StackLimit& stack) {
    verdict = check_value(
        program, value, [&] { return given_up.load(); }, stack);
  };
  try {
    internal::run_on_large_stack(check, ask);
  } catch (const internal::OutOfStack& error) {
    return {Verdict::Status::unchecked, {}, error.what()};
  }
  return verdict;
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): a second attempt needs the schema again.
Schema::Schema(Json schema, const SchemaOptions& options) {
  const auto compile = [&](const internal::StackLimit& stack) {
    auto program = std::make_shared<internal::schema::Program>();
    program->schema = schema;
    program->options = options;
    internal::schema::compile(*program, stack);
    program_ = std::move(program);
  };
  try {
    internal::run_deep_work(compile);
  } catch (const internal::OutOfStack&) {
    auto program = std::make_shared<internal::schema::Program>();
    internal::schema::refuse(*program, "is nested too deeply");
    program_ = std::move(program);
  }
}

Verdict Schema::validate(const Json& value) const { return validate(value, nullptr); }

Verdict Schema::validate(const Json& value, const std::function<bool()>& give_up) const {
  try {
    return check_value(*program_, value, give_up, internal::StackLimit(internal::callers_stack_allowance));
  } catch (const internal::OutOfStack&) {
    return check_deep_value(*program_, value, give_up);
  }
}

std::vector<Violation> Schema::problems() const { return {program_->problems.begin(), program_->problems.end()}; }

}  // namespace parley
