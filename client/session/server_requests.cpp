#include "client/session/server_requests.hpp"

#include "client/session/inputs.hpp"
#include "client/session/session.hpp"

namespace parley::internal {

void ServerRequests::receive(const Json& id, std::string_view method, const Json& params) {
  if (method == "ping") return session_.channel()->respond(id, "result", {});
  if (const auto refusal = undeclared_input(session_.options().handlers, method, params)) {
    refuse(id, *refusal);
    return session_.channel()->tolerate(
        {DiagnosticKind::undeclared_request,
         concat("the server sent ", in_quotes(method), ", which this client did not declare")});
  }
  if (running_.size() >= session_.options().limits.server_requests)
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
    const Json answer = co_await answer_input(session_.observers(), session_.revision(), method, params);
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
