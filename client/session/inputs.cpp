#include "client/session/inputs.hpp"

#include <atomic>

#include "client/protocol/envelope.hpp"
#include "client/protocol/features.hpp"
#include "client/session/answer.hpp"
#include "client/session/operation.hpp"
#include "client/session/session.hpp"

namespace parley::internal {
namespace {

constexpr std::string_view elicit_method = "elicitation/create";
constexpr std::string_view sample_method = "sampling/createMessage";
constexpr std::string_view roots_method = "roots/list";

bool wants_tools(const Json& params) { return !params["tools"].empty() || params.contains("toolChoice"); }

template <class Request, class Result>
std::shared_ptr<Answer> ask_handler(Observers& observers, const Handler<Request, Result>& handler, const Json& params,
                                    typename AnswerSink<Result>::Encode encode) {
  const auto tolerate = [&](const Violation& fault) {
    Diagnostic diagnostic{DiagnosticKind::malformed_field, concat("in a request, ", fault.pointer, " ", fault.message)};
    observers.diagnostic(diagnostic);
    if (observers.options().strict) throw RpcError(rpc_code::invalid_params, diagnostic.message);
  };
  Request request;
  if (detail::Decoder decoder(tolerate); !decoder.read(params.is_null() ? Json() : params, request, {}))
    throw RpcError(rpc_code::invalid_params, concat(decoder.violation().pointer, " ", decoder.violation().message));

  request.server = observers.options().name;

  // An answer that JSON cannot hold is the handler's fault, so it is found out before it is sent.
  const auto encode_writable = [encode = std::move(encode)](const Result& result) {
    Json json = encode(result);
    JsonWriter unused;
    write_message(unused, json);
    return json;
  };
  const auto run = [&handler, request = std::move(request)](Reply<Result> reply) {
    handler(request, std::move(reply));
  };
  return ask_application<Result>(observers, run, encode_writable);
}

Json encode_form(ElicitResult result, const Json& schema) {
  if (result.action != ElicitAction::accept) {
    result.content.reset();
    return to_json(result);
  }
  Json values = result.content.value_or(Json());
  for (const auto& [name, property] : schema["properties"].members())
    if (!values.contains(name) && !property["default"].is_null()) values.set(name, property["default"]);
  if (const Verdict verdict = Schema(schema).validate(values); verdict.status == Verdict::Status::invalid)
    throw ValidationError("the form's values do not fit its schema", verdict.violations);
  result.content = values;
  return to_json(result);
}

Json encode_roots(const std::vector<Root>& roots) {
  for (const Root& root : roots)
    if (!root.uri.starts_with("file://"))
      throw UsageError(concat("the root ", in_quotes(root.uri), " is not a file:// URI"));
  return {{"roots", to_json(roots)}};
}

std::shared_ptr<Answer> start_handler(Observers& observers, Revision revision, std::string_view method,
                                      const Json& params) {
  const Handlers& handlers = observers.options().handlers;
  if (method == roots_method) return ask_handler(observers, handlers.roots, params, encode_roots);
  if (method == sample_method) {
    const auto& handler = wants_tools(params) || !handlers.sampling ? handlers.sampling_with_tools : handlers.sampling;
    return ask_handler(observers, handler, params, [revision](const SamplingResult& result) {
      if (result.content.size() != 1 && !features_of(revision).several_sampling_blocks)
        throw UsageError(concat("revision ", to_string(revision), " takes exactly one block in a sampling result"));
      return to_json(result);
    });
  }
  if (params["mode"] == "url")
    return ask_handler(observers, handlers.url, params,
                       [](const ElicitResult& result) { return to_json(result).erase("content"); });
  return ask_handler(
      observers, handlers.form, params,
      [schema = params["requestedSchema"]](const ElicitResult& result) { return encode_form(result, schema); });
}

}  // namespace

Json declared_capabilities(const ClientOptions& options, Revision revision) {
  const Handlers& handlers = options.handlers;
  const Features features = features_of(revision);
  Json declared;
  if (handlers.roots) declared.set("roots", features.sessions ? Json{{"listChanged", true}} : Json());
  if (handlers.sampling || handlers.sampling_with_tools)
    declared.set("sampling", handlers.sampling_with_tools && features.capability_flags ? Json{{"tools", {}}} : Json());
  Json modes;
  if (handlers.form) modes.set("form", {});
  if (handlers.url) modes.set("url", {});
  if (features.capability_flags && !modes.empty()) {
    declared.set("elicitation", modes);
  } else if (features.elicitation && handlers.form) {
    declared.set("elicitation", {});
  }
  if (!options.extensions.empty()) declared.set("extensions", options.extensions);
  return declared;
}

std::optional<RpcError> undeclared_input(const Json& declared, std::string_view method, const Json& params) {
  const auto unless = [](bool served, std::string_view what) {
    return served ? std::nullopt
                  : std::optional(RpcError(rpc_code::invalid_params, concat("This client did not declare ", what)));
  };
  if (method == roots_method && declared.contains("roots")) return std::nullopt;
  if (method == sample_method && declared.contains("sampling"))
    return unless(!wants_tools(params) || declared["sampling"].contains("tools"), "sampling.tools");
  if (const Json* modes = declared.find("elicitation"); method == elicit_method && modes != nullptr) {
    const std::string_view mode = params["mode"].string_or("form");
    return unless(modes->empty() ? mode == "form" : modes->contains(mode), "elicitation mode " + in_quotes(mode));
  }
  return RpcError(rpc_code::method_not_found, "Method not found");
}

Async<Json> answer_input(Observers& observers, Revision revision, std::string method, Json params, Job on_started) {
  const std::shared_ptr<Answer> answer = start_handler(observers, revision, method, params);
  Async<> waiting = answer->wait(observers.options().input_timeout, std::move(on_started));
  co_await waiting;
  if (answer->status() == Answer::Status::given) co_return answer->value();
  if (answer->status() == Answer::Status::awaited)
    throw TimeoutError(concat("the handler for ", method, " did not answer within input_timeout"));

  std::string cause = "its reply was dropped without an answer";
  try {
    if (answer->status() == Answer::Status::failed) std::rethrow_exception(answer->take_error());
  } catch (const RpcError&) {
    throw;
  } catch (...) {
    cause = message_of(std::current_exception());
  }
  // What went wrong is the application's business, not the server's.
  const std::string why = concat("the handler for ", method, " failed: ", cause);
  observers.diagnostic({DiagnosticKind::handler_failed, why});
  throw RpcError(rpc_code::internal_error, "The client could not answer", nullptr, why);
}

Async<Json> answer_inputs(Operation& operation, Json requests) {
  Session& session = operation.session();
  const std::size_t limit = session.options().limits.server_requests;
  if (requests.size() > limit) throw LimitError("one round of input", "server_requests", limit);
  // Nobody is asked anything unless the whole round can be answered.
  for (const auto& [key, request] : requests.members()) {
    const std::string_view method = request["method"].string_or("");
    if (!undeclared_input(session.gate().server()->client_capabilities, method, request["params"])) continue;
    const std::string why =
        concat("the server asked for input by ", in_quotes(method), ", which this client has no handler for");
    operation.tolerate(DiagnosticKind::undeclared_request, why);
    throw ProtocolError(why);
  }

  Json answers;
  for (const Json::Member& entry : requests.members()) {
    ClockPause pause(operation);
    Async<Json> answering =
        answer_input(session.observers(), session.revision(), std::string(entry.value["method"].as_string()),
                     entry.value["params"], [&pause] { pause.start(); });
    const Json answer = co_await answering;
    answers.set(entry.key, answer);
  }
  co_return answers;
}

}  // namespace parley::internal
