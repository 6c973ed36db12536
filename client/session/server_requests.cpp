#include "client/session/server_requests.hpp"

#include <set>

#include "client/session/inputs.hpp"
#include "client/session/session.hpp"

namespace parley::internal {

ServerRequests::PossibleCause::PossibleCause(ServerRequests& owner, Operation& operation, RequestId id)
    : owner_(owner), id_(id), pause_(operation) {
  owner_.causes_.push_back(*this);
}

void ServerRequests::receive(const Json& id, std::string_view method, const Json& params,
                             std::optional<RequestId> cause) {
  const auto report = [&](std::string_view why) {
    session_.channel()->tolerate(
        {DiagnosticKind::undeclared_request, concat("the server sent ", in_quotes(method), why)});
  };
  const bool negotiated = session_.epoch() != 0;
  const Json declared = negotiated ? session_.gate().server()->client_capabilities
                                   : declared_capabilities(session_.options(), latest_legacy_revision);
  // A handler whose request was cancelled counts until it returns.
  const std::size_t at_once = std::max(open_.size(), session_.observers().open_handlers());

  if (negotiated && session_.era().stateless()) {
    report(" as a request, which this revision forbids");
  } else if (method == "ping") {
    session_.channel()->respond(id, "result", {});
  } else if (const auto refusal = undeclared_input(declared, method, params)) {
    refuse(id, *refusal);
    report(", which this client did not declare");
  } else if (at_once >= session_.options().limits.server_requests) {
    refuse(id, RpcError(rpc_code::internal_error, "Too many requests at once"));
  } else if (const auto [entry, fresh] = open_.try_emplace(id.dump()); !fresh) {
    refuse(id, RpcError(rpc_code::invalid_request, "This id is in use"));
  } else {
    Open& request = entry->second;
    request.id = id;
    request.cause = cause.value_or(causes_.empty() ? 0 : causes_.back().id_);
    request.cause_is_known = cause.has_value();
    request.serving = serve(request, std::string(method), params);
    request.serving.start([this, finished = entry] {
      open_.erase(finished);
      update_clocks_soon();
    });
  }
}

void ServerRequests::cancel(const Json& id) {
  if (open_.erase(id.dump()) != 0) update_clocks_soon();
}

void ServerRequests::cancel_all() {
  open_.clear();
  update_timer_.stop();
  for (PossibleCause& cause : causes_) cause.pause_.stop();
}

void ServerRequests::cause_ended(PossibleCause& cause) {
  cause.unlink();
  if (open_.empty()) any_cause_given_up_ = false;
  if (open_.empty() || (!cause.given_up_ && !any_cause_given_up_)) return;

  any_cause_given_up_ = true;
  std::vector<Json> unwanted;
  for (auto& [key, request] : open_) {
    const bool could_be_this = request.cause_is_known ? cause.id_ == request.cause : cause.id_ <= request.cause;
    if (!could_be_this) continue;
    request.cause_given_up |= cause.given_up_;
    const bool could_be_another = !request.cause_is_known && !causes_.empty() && causes_.front().id_ <= request.cause;
    if (request.cause_given_up && !could_be_another) unwanted.push_back(request.id);
  }
  for (const Json& id : unwanted) {
    open_.erase(id.dump());
    refuse(id, RpcError(rpc_code::internal_error, "The request that this was asked for was cancelled"));
  }
  update_clocks_soon();
}

void ServerRequests::update_clocks_soon() {
  // An update visits every call in flight, so a run of handlers shares one, and a quick handler pauses nothing.
  constexpr Duration delay{10};
  if (!update_timer_.running()) update_timer_.start(delay, [this] { update_clocks(); });
}

void ServerRequests::update_clocks() {
  RequestId paused_up_to = 0;
  std::set<RequestId> paused_alone;
  for (const auto& [key, request] : open_) {
    if (!request.started || request.cause_given_up) continue;
    if (request.cause_is_known) {
      paused_alone.insert(request.cause);
    } else {
      paused_up_to = std::max(paused_up_to, request.cause);
    }
  }
  for (PossibleCause& cause : causes_) {
    if (cause.id_ <= paused_up_to || paused_alone.contains(cause.id_)) {
      cause.pause_.start();
    } else {
      cause.pause_.stop();
    }
  }
}

Async<> ServerRequests::serve(Open& request, std::string method, Json params) {
  const Json id = request.id;
  const Job on_started = [this, &request] {
    request.started = true;
    update_clocks_soon();
  };
  try {
    Json answer = co_await answer_input(session_.observers(), session_.revision(), method, params, on_started);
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
