#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "parley/completions.hpp"
#include "parley/logging.hpp"
#include "parley/options.hpp"
#include "parley/prompts.hpp"
#include "parley/resources.hpp"
#include "parley/server.hpp"
#include "parley/tasks.hpp"
#include "parley/tools.hpp"
#include "parley/transport.hpp"

namespace parley {

/// Options of `Client::request`.
struct RequestOptions {
  std::string capability{};  ///< A path that the server must have declared.
  CallOptions call{};
};

/// One connection to one server, connected from construction and closed by destruction. Every method is safe from any
/// thread. A client that was moved from may only be destroyed or assigned to. In a forked child, an inherited client
/// does nothing when it is closed or destroyed, and its calls throw `UsageError`.
class Client {
 public:
  explicit Client(std::shared_ptr<internal::Session> session) noexcept : session_(std::move(session)) {}
  Client(Client&& other) noexcept = default;
  Client& operator=(Client&& other) noexcept;
  ~Client();

  [[nodiscard]] Tools tools() const noexcept { return Tools(session_); }
  [[nodiscard]] Resources resources() const noexcept { return Resources(session_); }
  [[nodiscard]] Prompts prompts() const noexcept { return Prompts(session_); }
  [[nodiscard]] Completions completions() const noexcept { return Completions(session_); }
  [[nodiscard]] Logging logging() const noexcept { return Logging(session_); }
  [[nodiscard]] Tasks tasks() const noexcept { return Tasks(session_); }

  /// What the latest negotiation found out. These return copies, because a reconnect records everything afresh.
  [[nodiscard]] ServerDescription server() const;
  [[nodiscard]] Revision revision() const { return server().revision; }
  [[nodiscard]] Implementation server_info() const { return server().info; }
  [[nodiscard]] std::optional<std::string> instructions() const { return server().instructions; }
  [[nodiscard]] Capabilities capabilities() const { return server().capabilities; }

  /// The endpoint's, for keeping them out of what the application reports.
  [[nodiscard]] Secrets secrets() const;

  /// Throws a `CapabilityError` that lists each of these paths that the server lacks.
  void require(const std::vector<std::string>& paths) const;
  /// False once the connection is lost or closed, until it is made again.
  [[nodiscard]] bool connected() const noexcept;
  /// Whether a call can go ahead: there is a connection, or the client makes one without a call to `reconnect`.
  [[nodiscard]] bool recoverable() const noexcept;

  /// Checks that the server answers: with `ping`, or with `server/discover` where the revision has no ping.
  Call<void> ping_async(CallOptions options = {}) const;
  void ping(CallOptions options = {}) const { ping_async(std::move(options)).get(); }

  /// Sends any method, past the gate, and returns its result. It is never cached, and never counts as a read.
  Call<Json> request_async(std::string_view method, Json params = {}, RequestOptions options = {}) const;
  Json request(std::string_view method, Json params = {}, RequestOptions options = {}) const {
    return request_async(method, std::move(params), std::move(options)).get();
  }

  /// Tells the server that the roots handler would now answer differently. A modern server needs no telling, because
  /// it asks each time. Throws `UsageError` when there is no roots handler.
  void roots_changed() const;

  /// Ends the present connection, if any, and makes a new one. Calls in flight fail, unless they may be sent again.
  Call<void> reconnect_async() const;
  void reconnect() const { reconnect_async().get(); }

  /// Fails the calls in flight and ends the connection for good. A child process is gone when the call ends.
  Call<void> close_async() const;
  /// When this returns, none of the client's callbacks is running, unless it was called from one.
  void close() const noexcept;

 private:
  friend class Extension;
  std::shared_ptr<internal::Session> session_;
};

/// Starts or reaches the server, negotiates, and checks `options.require`. Safe from any thread.
Call<Client> connect_async(Endpoint endpoint, ClientOptions options = {});
inline Client connect(Endpoint endpoint, ClientOptions options = {}) {
  return connect_async(std::move(endpoint), std::move(options)).get();
}

}  // namespace parley
