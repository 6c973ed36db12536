#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parley/client.hpp"

namespace parley {

struct Config;
namespace internal {
class HubCore;
}

/// One server for a hub.
struct HubServer {
  std::string name{};  ///< Any text. It leads the names of the server's tools and prompts.
  Endpoint endpoint{};
  std::optional<ClientOptions> options{};  ///< In place of `HubOptions::client`.
};

/// How one of a hub's servers is doing.
enum class ServerState : std::uint8_t {
  queued,      ///< Waiting for its turn to connect.
  connecting,  ///< Starting, negotiating or listing.
  slow,        ///< Still at that after `HubOptions::patience`. It joins in when it is done.
  ready,
  lost,    ///< The connection dropped. Its tools stay on offer, and the next call connects again.
  failed,  ///< It offers nothing. `Hub::refresh` tries again.
};
/// The enumerator's name. The text is static.
std::string_view to_string(ServerState state) noexcept;

/// A server's state at one moment. A plain value.
struct ServerStatus {
  std::string name{};
  ServerState state = ServerState::queued;
  std::string problem{};       ///< What is wrong, if anything. A server can be ready although one of its lists failed.
  std::exception_ptr error{};  ///< The error behind the problem, where there is one.
};

/// A definition in a hub's catalogue. A tool's or prompt's `name` is the hub's name for it. A plain value.
template <class Definition>
struct Offered : Definition {
  std::string server{};
  std::string original_name{};  ///< What its server calls it.
};

/// Selects tools by the names that their server and they have there. In each, `*` stands for any text.
struct ToolRule {
  std::string server = "*";
  std::string tool = "*";
};

/// A call that waits for approval.
struct ToolUse {
  Offered<Tool> tool{};
  Json arguments{};
};

/// Options of a hub. Callbacks run like a client's, on `client.executor`, and none starts after `Hub::close`.
struct HubOptions {
  /// For every server. Arguments are checked whatever this says, unless a call turns that off.
  ClientOptions client{};
  /// How many servers start at once.
  std::size_t max_connecting = 8;
  /// A server that needs longer to start gives up its turn and is `slow`. It has `client.connect_timeout` to go on.
  Duration patience = std::chrono::seconds(5);
  /// Unless empty, only these tools are offered, and only their servers' resources and prompts.
  std::vector<ToolRule> allow{};
  /// These are never offered or called. A rule for all of a server's tools hides its resources and prompts too.
  std::vector<ToolRule> deny{};
  /// Asked before each tool call, as `CallOptions::approve` is, and in its place. It may answer later, within
  /// `client.input_timeout`; the call's own clocks stand still meanwhile.
  Handler<ToolUse, bool> approve{};
  /// These two run in order, one at a time. Changes to the catalogue that come close together are merged into one.
  std::function<void(const ServerStatus&)> on_status{};
  std::function<void()> on_change{};
};

/// Many servers behind one catalogue. They connect in the background, each is served as soon as it is ready, and the
/// lists of those that announce changes are kept current. Every method is safe from any thread. A hub that was moved
/// from may only be destroyed or assigned to.
///
/// A tool or prompt is called `server__name`. A part that is too long for model APIs, or has characters that they
/// refuse, is shortened and given a hash. Names do not depend on the other servers or on the order of connecting.
class Hub {
 public:
  /// Returns at once. Throws `UsageError` if two servers have one name.
  explicit Hub(std::vector<HubServer> servers, HubOptions options = {});
  /// The servers of a config file that are not disabled. A faulty entry is a `failed` server. Needs `parley::parley`.
  explicit Hub(const Config& config, HubOptions options = {});
  Hub(Hub&& other) noexcept = default;
  Hub& operator=(Hub&& other) noexcept;
  ~Hub();

  /// Ends when no server is `queued` or `connecting`. It does not wait for slow ones, and their faults do not fail it.
  Call<void> wait_async() const;
  void wait() const { wait_async().get(); }

  /// Every server's status, in the order given.
  [[nodiscard]] std::vector<ServerStatus> status() const;
  /// One server's. Like every method that takes a name, it throws `UsageError` for one that the hub does not have.
  [[nodiscard]] ServerStatus status(std::string_view server) const;

  /// Copies of the catalogue as it is now, in the order of the servers. Nothing is sent.
  [[nodiscard]] std::vector<Offered<Tool>> tools() const;
  [[nodiscard]] std::vector<Offered<Resource>> resources() const;
  [[nodiscard]] std::vector<Offered<ResourceTemplate>> templates() const;
  [[nodiscard]] std::vector<Offered<Prompt>> prompts() const;

  /// Runs the tool that has this name in the catalogue, and checks its arguments and result against its schemas.
  /// Like the two below, it throws `ConnectionError` if the server is not available.
  Call<ToolResult> call_async(std::string_view name, Arguments arguments = {}, CallOptions options = {}) const;
  ToolResult call(std::string_view name, Arguments arguments = {}, CallOptions options = {}) const {
    return call_async(name, std::move(arguments), std::move(options)).get();
  }
  /// The same, with the result read by `structured<Result>`.
  template <class Result>
  Call<Result> call_async(std::string_view name, Arguments arguments = {}, CallOptions options = {}) const {
    return call_async(name, std::move(arguments), std::move(options)).template as<structured<Result>>();
  }
  template <class Result>
  Result call(std::string_view name, Arguments arguments = {}, CallOptions options = {}) const {
    return call_async<Result>(name, std::move(arguments), std::move(options)).get();
  }

  /// Reads a resource, listed or not. URIs belong to their server, so it must be named.
  Call<ReadResult> read_async(std::string_view server, std::string_view uri, CallOptions options = {}) const;
  ReadResult read(std::string_view server, std::string_view uri, CallOptions options = {}) const {
    return read_async(server, uri, std::move(options)).get();
  }

  /// Fills in the prompt that has this name in the catalogue.
  Call<PromptResult> prompt_async(std::string_view name, Json arguments = {}, CallOptions options = {}) const;
  PromptResult prompt(std::string_view name, Json arguments = {}, CallOptions options = {}) const {
    return prompt_async(name, std::move(arguments), std::move(options)).get();
  }

  /// A server's own client, past the rules and the approval; null before it has connected. It closes with the hub.
  [[nodiscard]] std::shared_ptr<const Client> client(std::string_view server) const;

  /// Lists a server's offers again, or starts it again if it has failed. Returns at once: follow it with `wait`.
  void refresh(std::string_view server) const;

  /// Closes every server, all at once, and fails the calls in flight. Child processes are gone when the call ends.
  Call<void> close_async() const;
  /// When this returns, no callback of the hub or its clients is running, unless it was called from one.
  void close() const noexcept;

 private:
  std::shared_ptr<internal::HubCore> core_;
};

}  // namespace parley
