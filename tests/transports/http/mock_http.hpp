#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/check.hpp"

namespace parley::test {

/// A request as a mock server read it.
struct HttpCall {
  std::string verb{};
  std::string target{};
  std::map<std::string, std::string> headers{};  ///< By name in lower case.
  std::string body{};
  Json message{};  ///< The body, if it is JSON.
  int connection = 0;

  /// The JSON-RPC method, or else the verb.
  [[nodiscard]] std::string what() const { return std::string(message["method"].string_or(verb)); }
  [[nodiscard]] std::string header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }
};

/// A request, and the ways to answer it. `lines` are header lines, each ending with CRLF.
class Visit : public HttpCall {
 public:
  Visit(HttpCall call, int socket) : HttpCall(std::move(call)), socket_(socket) {}

  void reply(int status, std::string_view text = "", std::string_view lines = "");
  void json(int status, const Json& value, std::string_view lines = "");
  [[nodiscard]] Json response(const Json& result) const;
  void result(const Json& result, std::string_view lines = "") { json(200, response(result), lines); }

  void open_events(std::string_view type = "text/event-stream");
  void send(std::string_view bytes);
  void event(const Json& value) { send("data: " + value.dump() + "\n\n"); }
  void end_events() { send(""); }

  /// Closes the connection.
  void drop();
  /// Waits for the client to close it.
  void hang();
  [[nodiscard]] bool answered() const noexcept { return answered_; }

 private:
  void write(std::string_view bytes);
  int socket_;
  std::atomic<bool> answered_ = false;  ///< Another request may write to this one's stream.
};

enum class Era : std::uint8_t { modern, legacy };
using Script = std::function<void(Visit&)>;

/// An HTTP/1.1 server on loopback, with a thread for each connection. What the script leaves unanswered is answered as
/// an MCP server of that era would, with a tool `echo`.
class MockHttp {
 public:
  explicit MockHttp(Era era, Script script = {}, const std::string& unix_socket = "");
  ~MockHttp();

  /// Closes every connection, and accepts no more.
  void stop();
  [[nodiscard]] std::uint16_t port() const;
  [[nodiscard]] std::string origin() const { return "http://127.0.0.1:" + std::to_string(port()); }
  [[nodiscard]] std::string url() const { return origin() + "/mcp"; }
  /// The requests so far whose `what` is this, or all of them.
  [[nodiscard]] std::vector<HttpCall> calls(std::string_view what = "") const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// A tool result with this text.
Json text_result(std::string_view text);
Json rpc_error(const Json& id, int code, std::string_view message);

/// A bare connection to a port on loopback.
class LoopbackClient {
 public:
  explicit LoopbackClient(std::uint16_t port);
  LoopbackClient(const LoopbackClient&) = delete;
  LoopbackClient& operator=(const LoopbackClient&) = delete;
  ~LoopbackClient();

  [[nodiscard]] bool connected() const noexcept { return socket_ >= 0; }
  /// Sends a GET, and returns the status line.
  [[nodiscard]] std::string status_of(const std::string& target) const;

 private:
  int socket_;
};

}  // namespace parley::test
