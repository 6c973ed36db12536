#include "client/session/pipeline.hpp"

#include <algorithm>

#include "client/base/utf8.hpp"
#include "client/session/definition_checks.hpp"
#include "client/session/interception.hpp"

namespace parley::internal {
namespace {

// Enough for a dead connection and then an expired session.
constexpr int most_resends = 2;

bool may_repeat(const Operation& operation, const Method& method) {
  return method.kind != MethodKind::effect || operation.options().repeatable;
}

/// The name or URI that a request acts on.
std::optional<std::string_view> subject_of(const Method& method, const ToolCall* call, const Json& params) {
  if (call != nullptr) return call->name;
  const Json& subject = params[method.subject];
  if (method.subject.empty() || !subject.is_string()) return std::nullopt;
  return subject.as_string();
}

// Returns nothing when the request should be sent again, once there is a connection.
std::optional<Json> result_of(Operation& operation, const Method& method, Exchange& exchange, std::uint64_t epoch,
                              bool may_resend) {
  Session& session = operation.session();
  try {
    return exchange.result(method.name);
  } catch (const ConnectionError& error) {
    if (exchange.expired()) session.expire(epoch);
    const bool harmless = exchange.expired() || (may_repeat(operation, method) && !error.facts().http_status);
    if (!may_resend || !harmless || !session.recoverable()) throw;
  } catch (const RpcError& error) {
    // From `tools/call`, this code often means only that the tool is unknown.
    if (error.code() == rpc_code::method_not_found && method.subject.empty() &&
        session.gate().server()->capabilities.declares(method.capability))
      throw RpcError(error.code(), error.message(), error.data(),
                     concat("the server declared ", method.capability, " but does not serve ", method.name));
    if (!may_resend || error.code() != rpc_code::unsupported_revision || !session.era().stateless()) throw;
    session.expire(epoch);
  }
  return std::nullopt;
}

bool needs_input(const Operation& operation, const Method& method, const Json& result) {
  const Json& type = result["resultType"];
  if (type.is_null() || type == "complete") return false;
  if (type == "input_required") return true;
  if (type == "task" && method.name == "tools/call" && operation.session().gate().permits(Action::get_task))
    return false;
  throw ProtocolError(concat("the result of ", method.name, " has the unknown resultType ", excerpt(type.dump())));
}

/// The parameters for the next try of a request whose result asked for input.
Async<Json> with_input(Operation& operation, Json params, Json result, std::size_t round) {
  const Json& requests = result["inputRequests"];
  const Json& state = result["requestState"];
  if (requests.empty() && state.is_null()) throw ProtocolError("an input_required result asks for nothing");
  params.erase("inputResponses").erase("requestState");
  if (requests.empty()) {
    // The server is only playing for time, so asking again at once would waste the rounds.
    const Duration pace = std::min(Duration(50) * (1 << std::min<std::size_t>(round, 8)), Duration(5000));
    co_await operation.sleep(pace);
  } else {
    const Json answers = co_await answer_inputs(operation, requests);
    params.set("inputResponses", answers);
  }
  if (!state.is_null()) params.set("requestState", state);
  co_return params;
}

}  // namespace

Async<Json> perform(Operation& operation, Action action, Json params, RequestDetails details) {
  Session& session = operation.session();
  const CallOptions& options = operation.options();
  int resends = 0;
  for (std::size_t rounds = 0;;) {
    if (!session.connected()) co_await session.until_connected(operation);
    // Here, because a request that is sent again may reach another version of the server.
    if (needs_definition_check(operation, action)) {
      co_await check_definition(operation);
      if (!session.connected()) continue;
    }
    if (resends != 0 && details.before_resend != nullptr) {
      co_await (*details.before_resend)();
      if (!session.connected()) continue;
    }
    const Method& method =
        details.custom != nullptr ? session.gate().admit(*details.custom) : session.gate().admit(action);

    // A caller's own headers may stand for another user.
    std::optional<ResultCache::Ticket> ticket;
    if (method.kind == MethodKind::cacheable && rounds == 0 && options.headers.empty()) {
      ticket = session.cache().ticket(method, params, options.meta);
      if (!details.fresh && !options.bypass_cache) {
        if (auto cached = session.cache().find(*ticket, session.loop().now())) {
          if (details.from_cache != nullptr) *details.from_cache = true;
          co_return std::move(*cached);
        }
      }
    }

    const std::uint64_t epoch = session.epoch();
    Signal replied;
    std::optional<ServerRequests::PossibleCause> cause;
    std::optional<Exchange> exchange;
    send_request(operation, method, params, details, exchange, [&replied] { replied.raise(); });
    if (session.server_may_ask() && method.name != "ping")
      cause.emplace(session.server_requests(), operation, exchange->id());
    co_await replied;
    if (cause) cause->answered();
    std::optional<Json> result = result_of(operation, method, *exchange, epoch, resends < most_resends);
    if (!result) {
      ++resends;
      continue;
    }

    if (!needs_input(operation, method, *result)) {
      if (ticket) session.cache().store(*ticket, *result, session.loop().now());
      co_return std::move(*result);
    }
    count_input_round(operation, rounds);
    params = co_await with_input(operation, params, *result, rounds);
  }
}

void send_request(Operation& operation, const Method& method, const Json& params, const RequestDetails& details,
                  std::optional<Exchange>& exchange, Job on_end, ReplyForm form) {
  Session& session = operation.session();
  const CallOptions& options = operation.options();
  std::optional<Intercepted> intercepted;
  if (session.options().interceptor.on_request)
    intercepted = intercept(operation, session.revision(), method.name, joined_params(details.call, params));
  const Json& meta = intercepted ? intercepted->meta : options.meta;
  const Headers& own_headers = intercepted ? intercepted->headers : options.headers;

  std::optional<RequestMeta> own_meta;
  if (!meta.empty()) own_meta = session.request_meta().with(meta);

  Headers headers;
  if (session.endpoint().http) {
    headers = session.era().routing_headers(method.name, subject_of(method, details.call, params));
    if (details.tool != nullptr && session.era().mirrors_arguments(session))
      details.tool->mirrored().append(details.call != nullptr ? details.call->arguments : params["arguments"], headers);
    headers.insert(headers.end(), own_headers.begin(), own_headers.end());
  }

  // A slow tool's progress keeps its call alive, whether or not the caller listens.
  // A task reports under the token of the call that started it.
  const bool wants_progress =
      method.action == Action::call_tool || (options.on_progress && !method.name.starts_with("tasks/"));
  operation.on_request(method);
  const Request request{.method = method.name,
                        .params = params,
                        .meta = own_meta ? *own_meta : session.request_meta(),
                        .revision = session.revision(),
                        .progress_token = wants_progress ? std::optional(operation.id()) : std::nullopt,
                        .headers = headers,
                        .repeatable = may_repeat(operation, method),
                        .streams = form == ReplyForm::stream,
                        .call = details.call};
  exchange.emplace(*session.channel(), request, std::move(on_end),
                   intercepted ? std::move(intercepted->on_outcome) : nullptr);
}

void require_allowed(const Session& session, std::string_view tool) {
  if (const auto& allows = session.endpoint().allows_tool; allows && !allows(tool))
    throw UsageError(concat("tool ", in_quotes(tool), " is excluded by this server's settings"));
}

void count_input_round(const Operation& operation, std::size_t& rounds) {
  const std::size_t limit = operation.session().options().limits.input_rounds;
  if (++rounds > limit) throw LimitError("the server's requests for more input", "input_rounds", limit);
}

}  // namespace parley::internal
