#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/call.hpp"
#include "parley/diagnostic.hpp"
#include "parley/handlers.hpp"
#include "parley/interceptor.hpp"
#include "parley/limits.hpp"
#include "parley/server.hpp"

namespace parley {

/// Parley's own version.
inline constexpr std::string_view version = "0.1.0";

/// Which way a traced message went.
enum class Direction : std::uint8_t { sent, received };

/// Runs a job, once, somewhere else: on a UI loop or a thread pool. It is called on a thread of Parley's, never
/// inside one of your calls, and must not run the job before it returns. If it throws, the job is dropped.
using Executor = std::function<void(std::function<void()> job)>;

/// Options of a connection.
///
/// Callbacks run on `executor`, or on threads of Parley's, with no lock held. They never hold up reading, and may make
/// blocking calls on the same client. What they are handed lasts until they return. None starts after `Client::close`.
struct ClientOptions {
  /// Capability paths that the server must declare. Otherwise `connect` throws a `CapabilityError` that lists them.
  std::vector<std::string> require{};
  /// Capability paths to treat as declared, for a server that serves more than it says.
  std::vector<std::string> assume{};
  /// Speak only this revision. Otherwise the newest that both sides know is chosen.
  std::optional<Revision> revision{};
  Implementation client_info{.name = "parley", .version = std::string(version)};
  Handlers handlers{};

  Duration timeout = std::chrono::minutes(10);          ///< The total for a call.
  Duration idle_timeout = std::chrono::seconds(60);     ///< Silence within a call.
  Duration connect_timeout = std::chrono::seconds(60);  ///< Starting the server and negotiating.
  Duration input_timeout = std::chrono::minutes(30);    ///< A handler's answer. A call's own clocks pause meanwhile.

  /// Turn each diagnostic about the server into a `ProtocolError`: for its call, or else for the connection.
  bool strict = false;
  /// Start a legacy server again when it has died, although its state is gone. Modern servers always are.
  bool restart = false;
  /// Check a tool's arguments against its input schema before sending. Looks the definition up if it is unknown.
  bool check_arguments = false;
  /// Check a structured result against the tool's output schema, once the definition is known.
  bool check_result = true;

  /// These three run in order, one at a time.
  std::function<void(const Diagnostic&)> on_diagnostic{};
  std::function<void(Direction, std::string_view message)> on_trace{};
  std::function<void(std::string_view text)> on_stderr{};
  /// These two run in order with the callbacks of subscriptions, one at a time.
  std::function<void(const ServerDescription&)> on_reconnect{};
  std::function<void(std::string_view method, const Json& params)> on_other_notification{};

  Executor executor{};
  Limits limits{};
  /// The connection was lost, or an attempt to make it again failed. It does not come for `close`. It runs in order
  /// with `on_reconnect`, and `Client::recoverable` tells whether the next call will connect again.
  std::function<void(const ConnectionError& why)> on_disconnect{};

  /// What the application calls this server. Errors, diagnostics, log entries and requests to handlers carry it.
  std::string name{};
  Interceptor interceptor{};
  /// Extensions of the protocol that the application supports, by identifier, with their settings. They are declared in
  /// every revision.
  Json extensions{};
};

}  // namespace parley
