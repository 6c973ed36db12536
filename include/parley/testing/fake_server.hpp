#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "parley/client.hpp"

namespace parley::testing {

namespace detail {
class FakeCore;
class FakeLink;
}  // namespace detail

/// What a fake server says about itself.
struct FakeOptions {
  Revision revision = latest_revision;  ///< The newest that it speaks.
  Json capabilities{};                  ///< Declared as given, whatever is scripted.
  Implementation info{.name = "fake", .version = "1.0.0"};
  std::optional<std::string> instructions{};
  /// Older ones are refused. Unless set, a legacy fake accepts them all, and a modern one only its own.
  std::optional<Revision> oldest_revision{};
  /// Holds both sides to what was added and declared. A request for anything else, or with arguments that do not fit,
  /// gets an error before any script runs. So does one whose script gives a result that does not fit.
  bool enforce_contract = false;
};

/// A request that a fake server received. Copy it to answer later, from any thread.
class FakeRequest {
 public:
  FakeRequest(std::shared_ptr<detail::FakeLink> link, Json message);

  /// The whole message, and parts of it. They last as long as this object.
  [[nodiscard]] const Json& message() const noexcept { return message_; }
  [[nodiscard]] const Json& id() const noexcept { return message_["id"]; }
  [[nodiscard]] const Json& params() const noexcept { return message_["params"]; }
  [[nodiscard]] const Json& arguments() const noexcept { return params()["arguments"]; }

  /// Answers with a result. A modern fake adds the `resultType` and cache hints that are missing.
  void reply(Json result) const;
  /// Answers with a tool result of one text block. Where an enforced contract promises structured content, that is made
  /// from the text, or else from the schema.
  void reply_text(std::string_view text) const;
  /// Answers with an error.
  void fail(std::int64_t code, std::string_view message, const Json& data = nullptr) const;
  /// Reports progress, if the client gave a token.
  void progress(double done, std::optional<double> total = {}) const;
  /// Sends a notification to this request's client.
  void notify(std::string_view method, const Json& params = {}) const;
  /// Asks the client for input as the revision does it: by a request, or by an `input_required` result. `then` gets
  /// the request to go on with, and the client's result or `{"error": ...}`.
  void ask(std::string_view method, const Json& params,
           std::function<void(const FakeRequest& request, const Json& answer)> then) const;
  /// Sends any text as it is.
  void send_raw(std::string text) const;
  /// Drops this request's connection, as if the process had exited.
  void crash(int exit_code = 1) const;

 private:
  std::shared_ptr<detail::FakeLink> link_;
  Json message_;
};

/// Answers a request, now or later. It runs on its client's loop, so it must not block. An `RpcError` that it throws
/// becomes the reply.
using Script = std::function<void(const FakeRequest&)>;

/// Something that goes wrong with a request.
struct Fault {
  enum class Kind : std::uint8_t {
    delay,    ///< Served after `delay`.
    drop,     ///< Never answered.
    crash,    ///< The connection ends.
    garbage,  ///< Answered with text that is not JSON.
  };
  Kind kind = Kind::drop;
  Duration delay{};
  std::size_t times = 1;  ///< How many requests it hits.
};

/// An MCP server inside the test's own process. It negotiates, answers pings, keeps subscriptions, and serves what was
/// added or scripted; anything else gets -32601. Copies share one server. Every method is safe from any thread, and
/// endpoints keep the server alive.
class FakeServer {
 public:
  explicit FakeServer(FakeOptions options = {});

  /// For `connect`. Any number of clients may connect.
  [[nodiscard]] Endpoint endpoint() const;
  /// Serves this process's stdin and stdout instead, until stdin ends. Returns an exit code for `main`.
  [[nodiscard]] int serve_stdio() const;

  /// Adds, or replaces, something to list and serve.
  FakeServer& tool(const Tool& definition, Script script);
  FakeServer& resource(const Resource& definition, std::string_view text);
  FakeServer& resource_template(const ResourceTemplate& definition);
  FakeServer& prompt(const Prompt& definition, Script script);

  /// Scripts a tool that was added before, and keeps its definition. Throws `UsageError` if there is none.
  FakeServer& on_tool(std::string_view name, Script script);
  /// Takes over a method, even a built-in one such as `initialize`.
  FakeServer& on(std::string_view method, Script script);
  /// Answers a method with a fixed result.
  FakeServer& reply(std::string_view method, Json result);
  /// Makes the next requests for a method go wrong.
  FakeServer& inject(std::string_view method, Fault fault);
  /// Changes what later connections are told.
  FakeServer& declare(Json capabilities);
  /// Changes `FakeOptions::enforce_contract` for later connections.
  FakeServer& enforce_contract(bool enforce);

  /// Sends a notification. List changes and resource updates go to the clients that subscribed, as the revision has it.
  void notify(std::string_view method, const Json& params = {}) const;
  /// Sends any text, as it is, to every client.
  void send_raw(const std::string& text) const;
  /// Drops every connection, as if the process had exited.
  void crash(int exit_code = 1) const;

  /// Every message received so far, in order.
  [[nodiscard]] std::vector<Json> received() const;
  /// Those with this method. An empty one selects the client's replies.
  [[nodiscard]] std::vector<Json> received(std::string_view method) const;
  /// Waits until `count` of them have come, and returns the last of those. Throws `TimeoutError`.
  Json wait_for(std::string_view method, std::size_t count = 1, Duration timeout = std::chrono::seconds(10)) const;
  /// How many connections have been opened.
  [[nodiscard]] std::size_t connections() const;

 private:
  std::shared_ptr<detail::FakeCore> core_;
};

}  // namespace parley::testing
