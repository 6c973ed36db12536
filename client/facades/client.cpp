#include "parley/client.hpp"

#include "client/session/pipeline.hpp"

namespace parley {
namespace {

using internal::Async;
using internal::Operation;
using internal::Session;

std::exception_ptr client_closed() { return std::make_exception_ptr(ConnectionError("the client was closed")); }

// A failure is reported only once the server is gone, because there is no client to wait for that later.
Async<Client> open_client(Operation& operation) {
  Session& session = operation.session();
  std::exception_ptr failure;
  try {
    co_await session.until_connected(operation);
    co_return Client(session.shared_from_this());
  } catch (...) {
    failure = std::current_exception();
  }
  session.close(failure);
  co_await session.until_shut_down();
  std::rethrow_exception(failure);
}

Async<> close_client(Operation& operation) {
  operation.session().close(client_closed());
  co_await operation.session().until_shut_down();
  operation.loop().retire();
}

Async<> reconnect_client(Operation& operation) { co_await operation.session().reconnect(operation); }

Async<Json> send_custom(Operation& operation, std::string name, Json params) {
  if (name == "tools/call") require_allowed(operation.session(), params["name"].string_or(""));
  // A known method keeps its routing header, but neither its gate nor its right to be repeated.
  Method method{Action::extension, name, "", MethodKind::effect};
  for (const Method& row : method_table())
    if (row.name == name && row.in(operation.session().revision()) && !row.subject.empty())
      method.subject = row.subject;
  internal::RequestDetails details;
  details.custom = &method;
  co_return co_await perform(operation, method.action, std::move(params), details);
}

/// Its lock may have been held when the process forked.
const internal::Gate& gate_of(const Session& session) {
  refuse_if_inherited(session.loop());
  return session.gate();
}

}  // namespace

Facade::operator bool() const noexcept { return session_->gate().permits(basic_); }

Call<Client> connect_async(Endpoint endpoint, ClientOptions options) {
  if (!options.extensions.is_object()) throw UsageError("`extensions` must be an object of identifiers and settings");
  const auto session = std::make_shared<Session>(internal::Loop::create(), std::move(endpoint), std::move(options));
  return Call<Client>(launch(session, "connecting", {}, Operation::Role::lifecycle, open_client));
}

Client& Client::operator=(Client&& other) noexcept {
  const Client old(std::exchange(session_, std::move(other.session_)));
  return *this;
}

Client::~Client() {
  if (session_) close();
}

ServerDescription Client::server() const { return *gate_of(*session_).server(); }

Secrets Client::secrets() const { return session_->endpoint().secrets; }

void Client::require(const std::vector<std::string>& paths) const { gate_of(*session_).require(paths); }

bool Client::connected() const noexcept { return session_->connected() && !session_->loop().inherited(); }

bool Client::recoverable() const noexcept { return session_->recoverable() && !session_->loop().inherited(); }

Call<void> Client::ping_async(CallOptions options) const {
  return start_fetch<void>(session_, Action::ping, {}, std::move(options));
}

Call<Json> Client::request_async(std::string_view method, Json params, RequestOptions options) const {
  if (!options.capability.empty()) gate_of(*session_).require({options.capability}, method);
  if (!params.is_object()) throw UsageError("a request's params must be an object");
  for (const auto& [key, value] : params["_meta"].members()) options.call.meta.set(key, value);
  return Call<Json>(launch(session_, "the request", std::move(options.call), Operation::Role::call, send_custom,
                           std::string(method), params.erase("_meta")));
}

void Client::roots_changed() const {
  if (!session_->options().handlers.roots) throw UsageError("roots_changed needs a roots handler");
  refuse_if_inherited(session_->loop());
  session_->loop().post([session = session_] {
    if (session->connected()) session->era().roots_changed(*session->channel());
  });
}

Call<void> Client::reconnect_async() const {
  // The attempt to connect has its own limit.
  return Call<void>(
      launch(session_, "reconnecting", {.timeout = Duration::max()}, Operation::Role::call, reconnect_client));
}

Call<void> Client::close_async() const {
  return Call<void>(launch(session_, "closing", {}, Operation::Role::lifecycle, close_client));
}

void Client::close() const noexcept {
  // Another thread may destroy this object as soon as it sees the client closed.
  const std::shared_ptr<Session> session = session_;
  if (session->loop().inherited()) {
    internal::abandon_inherited(session);
    return;
  }
  Call<void> closing = close_async();
  if (internal::Loop::current() == nullptr) closing.get();
}

}  // namespace parley
