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
}

Async<> reconnect_client(Operation& operation) { co_await operation.session().reconnect(operation); }

Async<Json> send_custom(Operation& operation, std::string name, Json params) {
  // A known method keeps its routing header, but neither its gate nor its right to be repeated.
  Method method{Action::ping, name, "", MethodKind::effect};
  for (const Method& row : method_table())
    if (row.name == name && row.in(operation.session().revision()) && !row.subject.empty())
      method.subject = row.subject;
  internal::RequestDetails details;
  details.custom = &method;
  co_return co_await perform(operation, method.action, std::move(params), details);
}

}  // namespace

Facade::operator bool() const noexcept { return session_->gate().permits(basic_); }

Call<Client> internal::connect_on(Loop& loop, Endpoint endpoint, ClientOptions options) {
  return Call<Client>(launch(std::make_shared<Session>(loop, std::move(endpoint), std::move(options)), "connecting", {},
                             Operation::Role::lifecycle, open_client));
}

Call<Client> connect_async(Endpoint endpoint, ClientOptions options) {
  return connect_on(internal::shared_loop(), std::move(endpoint), std::move(options));
}

Client& Client::operator=(Client&& other) noexcept {
  const Client old(std::exchange(session_, std::move(other.session_)));
  return *this;
}

Client::~Client() {
  if (session_) close();
}

ServerDescription Client::server() const { return *session_->gate().server(); }

void Client::require(const std::vector<std::string>& paths) const { session_->gate().require(paths); }

bool Client::connected() const noexcept { return session_->connected(); }

Call<void> Client::ping_async(CallOptions options) const {
  return start_fetch<void>(session_, Action::ping, {}, std::move(options));
}

Call<Json> Client::request_async(std::string_view method, Json params, RequestOptions options) const {
  if (!options.capability.empty()) session_->gate().require({options.capability}, method);
  if (!params.is_object()) throw UsageError("a request's params must be an object");
  for (const auto& [key, value] : params["_meta"].members()) options.call.meta.set(key, value);
  return Call<Json>(launch(session_, "the request", std::move(options.call), Operation::Role::call, send_custom,
                           std::string(method), params.erase("_meta")));
}

void Client::roots_changed() const {
  if (!session_->options().handlers.roots) throw UsageError("roots_changed needs a roots handler");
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
  Call<void> closing = close_async();
  if (!session->loop().running_here()) closing.get();
}

}  // namespace parley
