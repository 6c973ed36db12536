#include "client/session/server_requests.hpp"

#include "client/session/inputs.hpp"
#include "client/session/session.hpp"

namespace parley::internal {

void ServerRequests::receive(const Json& id, std::string_view method, const Json& params) {
  const auto report = [&](std::string_view why) {
    session_.channel()->tolerate(
        {DiagnosticKind::undeclared_request, concat("the server sent ", in_quotes(method), why)});
  };
  const bool negotiated = session_.epoch() != 0;
  if (negotiated && session_.era().stateless()) return report(" as a request, which this revision forbids");
  if (method == "ping") return session_.channel()->respond(id, "result", {});
  const Json declared = negotiated ? session_.gate().server()->client_capabilities
                                   : declared_capabilities(session_.options().handlers, latest_legacy_revision);
  if (const auto refusal = undeclared_input(declared, method, params))
    return refuse(id, *refusal), report(", which this client did not declare");
  // A handler whose request was cancelled counts until it returns.
  if (std::max(running_.size(), session_.observers().running()) >= session_.options().limits.server_requests)
    return refuse(id, RpcError(rpc_code::internal_error, "Too many requests at once"));
  const auto [entry, fresh] = running_.try_emplace(id.dump());
  if (!fresh) return refuse(id, RpcError(rpc_code::invalid_request, "This id is in use"));
  entry->second = serve(id, std::string(method), params);
  entry->second.start([this, finished = entry] { running_.erase(finished); });
}

Async<> ServerRequests::serve(Json id, std::string method, Json params) {
  // The request does not say which call caused it, so it may be any that is in flight now.
  const std::vector<std::int64_t> paused = session_.pause_calls();
  const OnExit resume([&] { session_.resume_calls(paused); });
  try {
    Json answer = co_await answer_input(session_.observers(), session_.revision(), method, params);
    if (const Json* task = params["_meta"].find(meta_key::related_task))
      answer.set("_meta", (answer.contains("_meta") ? Json(answer["_meta"]) : Json())
                              .set(meta_key::related_task, {{"taskId", (*task)["taskId"].string_or("")}}));
    session_.channel()->respond(id, "result", answer);
  } catch (const RpcError& error) {
    refuse(id, error);
  } catch (const Error& error) {
    refuse(id, RpcError(rpc_code::internal_error, error.what()));
  }
}

void ServerRequests::refuse(const Json& id, const RpcError& error) {
  Json body = {{"code", error.code()}, {"message", error.message()}};
  if (!error.data().is_null()) body.set("data", error.data());
  // A handler's own error may hold text that is not UTF-8, which writing and reading repairs.
  session_.channel()->respond(id, "error", Json::parse(body.dump()));
}

}  // namespace parley::internal
