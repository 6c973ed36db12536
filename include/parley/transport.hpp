#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parley/diagnostic.hpp"
#include "parley/error.hpp"
#include "parley/limits.hpp"
#include "parley/revision.hpp"
#include "parley/secrets.hpp"

namespace parley {

/// The id of a request that this client sent.
using RequestId = std::int64_t;

/// One HTTP header.
struct Header {
  std::string name;
  std::string value;
  friend bool operator==(const Header&, const Header&) = default;
};
using Headers = std::vector<Header>;

/// A message on its way to the server. The views last until `Transport::send` returns.
struct Outgoing {
  std::string_view text;               ///< One JSON-RPC message, with no line break.
  std::string_view method{};           ///< Empty for a reply to the server.
  std::optional<RequestId> id{};       ///< Set for a request.
  std::optional<Revision> revision{};  ///< The revision that it is written in. Absent for `initialize`.
  std::span<const Header> headers{};   ///< The caller's own, and the `Mcp-*` ones that mirror the body.
  bool repeatable = false;             ///< Whether it is harmless for the server to get it twice.
  bool streams = false;                ///< Whether it is a request that stays open for as long as the client listens.
};

/// What a message is too large for: `Limits::message_bytes`, or the memory that could be had.
enum class Excess : std::uint8_t { limit, memory };

/// The client's side of a transport. Every method may be called from any thread, at any time, even from inside a
/// method of the `Transport`. Called on the connection's loop, it may call the transport back before it returns. Calls
/// after `closed` are ignored.
class Receiver {
 public:
  virtual ~Receiver() = default;

  /// Hands over the text of a message. Spare capacity of 128 bytes saves a copy of a large one.
  virtual void receive(std::string text) = 0;
  /// The same for a message that came in the response to a request, which is then known to have caused it.
  virtual void receive_during(RequestId /*request*/, std::string text) { receive(std::move(text)); }
  /// The connection is over. Comes once, whether or not the client asked for it.
  virtual void closed(ConnectionError why) = 0;

  /// One request will get no reply. `error` holds a `parley::Error`.
  virtual void failed(RequestId /*id*/, std::exception_ptr /*error*/) {}
  /// A message is too large to keep. Its ends may tell which request it answers; `tail` is empty until the end has
  /// been seen.
  virtual void oversized(std::string /*head*/, std::string /*tail*/, Excess /*excess*/) {}
  /// The server forgot the session, and refused this request, if any, without running it. The client sends
  /// `initialize` on the same transport, and then the request again.
  virtual void expired(std::optional<RequestId> /*refused*/) {}
  /// Stops or restarts the clocks of all calls, while a person logs in.
  virtual void waiting_for_person(bool /*waiting*/) {}
  /// Text that the server wrote to stderr.
  virtual void server_output(std::string /*text*/) {}
  /// The transport got past a fault.
  virtual void diagnostic(Diagnostic /*diagnostic*/) {}
};

/// Moves messages to and from one server. The client calls it, and destroys it, on the connection's loop, one call at a
/// time. No method may block. Other connections' transports may be running on other threads meanwhile.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Sends or queues a message. Throws a `parley::Error` if it cannot, which fails only that message.
  virtual void send(const Outgoing& message) = 0;
  /// Starts to shut down, and calls `Receiver::closed` within a few seconds.
  virtual void close() = 0;

  /// The client no longer waits for this request, because it was answered or given up.
  virtual void release(RequestId /*id*/, bool /*answered*/) {}
  /// Negotiation is over. Calls `ready`, from any thread, once calls can go out and their server can ask for input.
  virtual void when_ready(const std::function<void()>& ready) { ready(); }
  /// Calls `listening`, from any thread, once no notification that the server sends would be lost.
  virtual void when_listening(const std::function<void()>& listening) { listening(); }
  /// Whether the server is known not to have read what was sent, as a process that is still starting has not.
  [[nodiscard]] virtual bool has_unread() const { return false; }
};

/// A way to reach a server, as `spawn` and `dial` return it. A value: copy it, and connect to it any number of times.
struct Endpoint {
  /// For messages. It must hold no secret.
  std::string name{};
  /// Makes a transport, on the connection's loop, for each connection and reconnection. Several clients may call it at
  /// once. May throw a `parley::Error`.
  std::function<std::unique_ptr<Transport>(std::shared_ptr<Receiver> receiver, const Limits& limits)> open{};
  /// Each request is an HTTP exchange of its own: it carries headers, and is always answered or failed.
  bool http = false;
  /// The credentials can change between requests, so private results are not cached.
  bool changing_credentials = false;
  /// Protocol extensions that the transport itself carries out, with their settings. A modern client declares them.
  Json extensions{};
  /// What `spawn` and `dial` were given or obtain. Add your own, and they are kept out of every report too.
  Secrets secrets{};
  /// If set, a tool whose name it refuses is not listed, and calling it throws `UsageError`. Called from any thread.
  std::function<bool(std::string_view tool)> allows_tool{};
};

}  // namespace parley
