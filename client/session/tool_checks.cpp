#include "client/session/tool_checks.hpp"

#include "client/runtime/outside.hpp"
#include "client/session/answer.hpp"

namespace parley::internal {
namespace {

using Violations = std::vector<Violation>;

/// The checks of one batch of replies share an allowance of time on the loop. Past it they move off the loop, so that
/// this connection's timeouts and cancellations stay on time.
Async<Verdict> validate(Session& session, Schema schema, Json value) {
  // Enough for half a million plain rows, and short beside any sensible timeout.
  constexpr std::chrono::milliseconds allowance{50};
  Loop& loop = session.loop();
  std::optional<TimePoint>& deadline = session.check_deadline();
  const TimePoint start = Clock::now();
  if (!deadline) {
    deadline = start + allowance;
    loop.defer([alive = session.shared_from_this()] { alive->check_deadline().reset(); });
  }
  if (bool late = start > *deadline; !late) {
    Verdict verdict = schema.validate(value, [&] {
      late = Clock::now() > *deadline;
      return late;
    });
    if (!late) co_return verdict;
  }
  const auto abandoned = std::make_shared<std::atomic<bool>>(false);
  const OnExit abandon([&] { *abandoned = true; });
  Async<Verdict> checking =
      outside(loop, [schema, value, abandoned] { return schema.validate(value, [&] { return abandoned->load(); }); });
  co_return co_await checking;
}

Async<Violations> violations_of(Operation& operation, const Schema* schema, Json value) {
  if (schema == nullptr) co_return Violations();
  Verdict verdict = co_await validate(operation.session(), *schema, std::move(value));
  if (verdict.status == Verdict::Status::unchecked)
    operation.tolerate(DiagnosticKind::unchecked_schema, "a tool's schema could not be checked: " + verdict.reason);
  if (verdict.status != Verdict::Status::invalid) verdict.violations.clear();
  co_return std::move(verdict.violations);
}

// https://modelcontextprotocol.io/specification/2026-07-28/server/tools#output-schema
Async<Violations> result_violations(Operation& operation, ToolDefinition& tool, const ToolResult& result) {
  const Schema* schema = tool.output_schema();
  if (schema != nullptr && !result.structured_content) co_return Violations(1, {"", "has no structured content"});
  co_return co_await violations_of(operation, schema, result.structured_content.value_or(nullptr));
}

}  // namespace

Async<> check_arguments(Operation& operation, const ToolCall& call, SharedDefinition& tool) {
  const std::string& name = call.name;
  Violations violations = co_await violations_of(operation, tool->input_schema(), call.arguments);
  if (violations.empty()) co_return;
  tool = co_await look_up_again(operation, name, tool);
  if (!tool) co_return;
  violations = co_await violations_of(operation, tool->input_schema(), call.arguments);
  if (!violations.empty()) throw ValidationError(concat("the arguments do not fit tool ", in_quotes(name)), violations);
}

Async<> check_result(Operation& operation, SharedDefinition tool, const ToolResult& result, const Json& json) {
  Violations violations = co_await result_violations(operation, *tool, result);
  if (violations.empty()) co_return;
  const std::string_view name = tool->json()["name"].as_string();
  try {
    const SharedDefinition current = co_await look_up_again(operation, name, tool);
    if (current) violations = co_await result_violations(operation, *current, result);
  } catch (const Error&) {
    // The tool has run, so the caller must get its result, if only inside the error.
  }
  if (!violations.empty())
    throw ValidationError(concat("the result of tool ", in_quotes(name), " breaks its output schema"), violations,
                          json);
}

Async<> await_approval(Operation& operation, const ToolCall& call, SharedDefinition tool) {
  Session& session = operation.session();
  const std::string& name = call.name;
  const Tool shown = tool ? operation.decode<Tool>(tool->json()) : Tool{.name = name};
  const auto ask = [approve = operation.options().approve, shown, arguments = call.arguments](Reply<bool> reply) {
    approve(shown, arguments, std::move(reply));
  };
  const auto answer = ask_application<bool>(session.observers(), ask, [](bool approved) { return Json(approved); });
  {
    ClockPause pause(operation);
    Async<> waiting = answer->wait(session.options().input_timeout, [&pause] { pause.start(); });
    co_await waiting;
  }

  const std::string subject = "the call of " + in_quotes(name);
  if (answer->status() == Answer::Status::awaited) throw TimeoutError(subject + " was not approved in time");
  if (answer->status() == Answer::Status::dropped)
    throw CancelledError(subject + " got no answer from the approval callback");
  if (answer->status() == Answer::Status::failed) std::rethrow_exception(answer->take_error());
  if (answer->value() != true) throw RefusedError(subject + " was not approved");

  co_await require_unchanged(operation, name, tool);
}

// A change notification or a reconnect makes the session forget its definitions, so the look-up then lists them again.
Async<> require_unchanged(Operation& operation, std::string_view name, SharedDefinition approved) {
  co_await operation.session().until_connected(operation);
  const SharedDefinition current = co_await look_up(operation, name, false);
  if (approved == current || (approved && current && approved->json() == current->json())) co_return;
  throw CancelledError(
      concat("tool ", in_quotes(name), " changed while its call waited for approval, so it was not run"));
}

}  // namespace parley::internal
