#include "client/session/inputs.hpp"

#include <atomic>

#include "client/protocol/envelope.hpp"
#include "client/session/operation.hpp"
#include "client/session/session.hpp"

namespace parley::internal {
namespace {

constexpr std::string_view elicit_method = "elicitation/create";
constexpr std::string_view sample_method = "sampling/createMessage";
constexpr std::string_view roots_method = "roots/list";

bool wants_tools(const Json& params) { return !params["tools"].empty() || params.contains("toolChoice"); }

/// Where a handler's answer lands. Only `stop` is used off the loop.
struct AnswerSlot {
  std::stop_source stop;
  Signal arrived;
  Json result;
  std::exception_ptr error;
  bool filled = false;

  void fill(Json value, std::exception_ptr failure) {
    if (std::exchange(filled, true)) return;
    result = std::move(value);
    error = std::move(failure);
    arrived.raise();
  }
};

template <class Result>
class SlotReply final : public detail::ReplySink<Result> {
 public:
  using Encode = std::function<Json(const Result&)>;
  SlotReply(Loop& loop, std::shared_ptr<AnswerSlot> slot, Encode encode)
      : loop_(loop), slot_(std::move(slot)), encode_(std::move(encode)) {}
  ~SlotReply() override {
    if (!answered_) post({}, std::make_exception_ptr(UsageError("its reply was dropped without an answer")));
  }

  void succeed(const Result& result) override {
    try {
      const Json answer = encode_(result);
      JsonWriter unused;
      write_message(unused, answer);
      post(answer, nullptr);
    } catch (const Error&) {
      fail(std::current_exception());
    }
  }
  void fail(std::exception_ptr error) override { post({}, std::move(error)); }
  [[nodiscard]] std::stop_token stop_token() const override { return slot_->stop.get_token(); }

 private:
  void post(Json result, std::exception_ptr error) {
    if (answered_.exchange(true)) return;
    loop_.post([slot = slot_, result = std::move(result), error = std::move(error)] { slot->fill(result, error); });
  }

  Loop& loop_;
  std::shared_ptr<AnswerSlot> slot_;
  Encode encode_;
  std::atomic<bool> answered_{false};
};

template <class Request, class Result>
void run_handler(Observers& observers, const std::shared_ptr<AnswerSlot>& slot, const Handler<Request, Result>& handler,
                 const Json& params, typename SlotReply<Result>::Encode encode) {
  const auto tolerate = [&](const Violation& fault) {
    Diagnostic diagnostic{DiagnosticKind::malformed_field, concat("in a request, ", fault.pointer, " ", fault.message)};
    observers.diagnostic(diagnostic);
    if (observers.options().strict) throw RpcError(rpc_code::invalid_params, diagnostic.message);
  };
  Request request;
  if (detail::Decoder decoder(tolerate); !decoder.read(params.is_null() ? Json() : params, request, {}))
    throw RpcError(rpc_code::invalid_params, concat(decoder.violation().pointer, " ", decoder.violation().message));

  auto sink = std::make_shared<SlotReply<Result>>(observers.dispatcher().loop, slot, std::move(encode));
  observers.run([&handler, request = std::move(request), sink = std::move(sink)] {
    try {
      if (!sink->stop_token().stop_requested()) handler(request, Reply<Result>(sink));
    } catch (...) {
      sink->fail(std::current_exception());
    }
  });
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

void start_handler(Observers& observers, const std::shared_ptr<AnswerSlot>& slot, Revision revision,
                   std::string_view method, const Json& params) {
  const Handlers& handlers = observers.options().handlers;
  if (method == roots_method) {
    run_handler(observers, slot, handlers.roots, params, encode_roots);
  } else if (method == sample_method) {
    const auto& handler = wants_tools(params) || !handlers.sampling ? handlers.sampling_with_tools : handlers.sampling;
    run_handler(observers, slot, handler, params, [revision](const SamplingResult& result) {
      if (result.content.size() != 1 && revision < Revision::v2025_11_25)
        throw UsageError(concat("revision ", to_string(revision), " takes exactly one block in a sampling result"));
      return to_json(result);
    });
  } else if (params["mode"] == "url") {
    run_handler(observers, slot, handlers.url, params,
                [](const ElicitResult& result) { return to_json(result).erase("content"); });
  } else {
    run_handler(
        observers, slot, handlers.form, params,
        [schema = params["requestedSchema"]](const ElicitResult& result) { return encode_form(result, schema); });
  }
}

}  // namespace

Json declared_capabilities(const Handlers& handlers, Revision revision) {
  const bool has_sub_flags = revision >= Revision::v2025_11_25;
  Json declared;
  if (handlers.roots) declared.set("roots", is_modern(revision) ? Json() : Json{{"listChanged", true}});
  if (handlers.sampling || handlers.sampling_with_tools)
    declared.set("sampling", handlers.sampling_with_tools && has_sub_flags ? Json{{"tools", {}}} : Json());
  Json modes;
  if (handlers.form) modes.set("form", {});
  if (handlers.url) modes.set("url", {});
  if (has_sub_flags ? !modes.empty() : handlers.form && revision >= Revision::v2025_06_18)
    declared.set("elicitation", has_sub_flags ? modes : Json());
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

Async<Json> answer_input(Observers& observers, Revision revision, std::string method, Json params) {
  Loop& loop = observers.dispatcher().loop;
  const auto slot = std::make_shared<AnswerSlot>();
  bool answered = false;
  // Stopping runs the application's stop callbacks. The executor may be the very thread that the handler blocks.
  const OnExit stop_handler([&] {
    if (!answered) loop.run_outside([slot] { slot->stop.request_stop(); });
  });
  start_handler(observers, slot, revision, method, params);
  Timer limit(loop);
  limit.start(observers.options().input_timeout, [slot] { slot->arrived.raise(); });
  co_await slot->arrived;

  answered = slot->filled;
  if (!answered) throw TimeoutError(concat("the handler for ", method, " did not answer within input_timeout"));
  if (!slot->error) co_return slot->result;
  try {
    std::rethrow_exception(slot->error);
  } catch (const RpcError&) {
    throw;
  } catch (...) {
    // What went wrong is the application's business, not the server's.
    const std::string why = concat("the handler for ", method, " failed: ", message_of(slot->error));
    observers.diagnostic({DiagnosticKind::handler_failed, why});
    throw RpcError(rpc_code::internal_error, "The client could not answer", nullptr, why);
  }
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

  operation.pause();
  const OnExit resume([&] { operation.resume(); });
  Json answers;
  for (const Json::Member& entry : requests.members()) {
    Async<Json> answering = answer_input(session.observers(), session.revision(),
                                         std::string(entry.value["method"].as_string()), entry.value["params"]);
    const Json answer = co_await answering;
    answers.set(entry.key, answer);
  }
  co_return answers;
}

}  // namespace parley::internal
