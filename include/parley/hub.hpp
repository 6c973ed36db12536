#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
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
#include "parley/snapshot.hpp"

namespace parley {

struct Config;
namespace internal {
class HubCore;
}

/// One server for a hub.
struct HubServer {
  std::string name{};  ///< Any text. It leads the names of the server's tools and prompts.
  Endpoint endpoint{};
  /// Added to `HubOptions::client`: lists are joined, and any other member that is not at its default takes the place
  /// of the hub's.
  std::optional<ClientOptions> options{};
  /// What it offered when a person approved it. That is offered at once, and the server starts on first use. A tool
  /// that it then defines otherwise, or adds, is held back until `Hub::accept`.
  std::optional<Snapshot> snapshot{};
  bool disabled = false;
  /// Has the last word on its options, even to put one back to its default. It runs once, as the server joins the hub,
  /// on the caller's thread.
  std::function<void(ClientOptions&)> adjust{};
};

/// How one of a hub's servers is doing.
enum class ServerState : std::uint8_t {
  queued,      ///< Waiting for its turn to connect.
  connecting,  ///< Starting, negotiating or listing.
  slow,        ///< Still at that after `HubOptions::patience`. It joins in when it is done.
  ready,
  lost,      ///< The connection dropped. Its tools stay on offer, and the next call connects again.
  failed,    ///< It offers nothing. `Hub::refresh` tries again.
  stored,    ///< Its snapshot is on offer, and it starts on first use.
  disabled,  ///< It offers nothing, and does not run.
};
/// The enumerator's name. The text is static.
std::string_view to_string(ServerState state) noexcept;

/// A server's state at one moment. A plain value.
struct ServerStatus {
  std::string name{};
  ServerState state = ServerState::queued;
  std::string problem{};       ///< What is wrong, if anything, in one line. A server can be ready although it has one.
  std::exception_ptr error{};  ///< The error behind the problem, where there is one. It holds any stderr.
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
  Json tag = nullptr;  ///< The call's `CallOptions::tag`.
};

/// A tool that is not as its server's stored snapshot has it, so it is neither offered nor called. A plain value.
struct HeldTool {
  Offered<Tool> tool{};            ///< As the server defines it now.
  std::optional<Tool> accepted{};  ///< As the snapshot has it. Absent for a new tool.
};

/// How one list of the catalogue has changed. A plain value.
template <class Definition>
struct ListChange {
  std::vector<Offered<Definition>> added{};
  std::vector<Offered<Definition>> removed{};
  std::vector<Offered<Definition>> changed{};  ///< As they are now.

  [[nodiscard]] bool empty() const noexcept { return added.empty() && removed.empty() && changed.empty(); }
};

/// What is different since `HubOptions::on_change` last ran. A plain value.
struct HubChange {
  std::vector<std::string> servers_added{};  ///< Not those that the hub was made with.
  std::vector<std::string> servers_removed{};
  ListChange<Tool> tools{};
  ListChange<Resource> resources{};
  ListChange<ResourceTemplate> templates{};
  ListChange<Prompt> prompts{};
  std::vector<HeldTool> held{};  ///< Those that are newly held back.
};

/// A callback that is made from `void(const HubChange&)`, or from `void()`.
class ChangeCallback : public std::function<void(const HubChange&)> {
 public:
  using function::function;
  template <std::invocable Plain>
  ChangeCallback(Plain plain) requires(!std::invocable<Plain, const HubChange&>) {
    if (std::function<void()> call = std::move(plain)) function::operator=([call](const HubChange&) { call(); });
  }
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
  /// `client.input_timeout`; the call's own clocks stand still meanwhile. To refuse with a reason, throw a
  /// `RefusedError`, or fail the reply with one.
  Handler<ToolUse, bool> approve{};
  /// These two run in order, one at a time. Changes to the catalogue that come close together are merged into one.
  std::function<void(const ServerStatus&)> on_status{};
  ChangeCallback on_change{};
  /// Completes a server, such as one of a config file, with its snapshot or options. It runs as the server joins the
  /// hub, on the caller's thread, and must not change the hub. If it throws, the hub stays as it was.
  std::function<void(HubServer&)> prepare{};
  /// Every server's log from `log_level` up, and what its process writes to stderr. Servers may report at once.
  std::function<void(const LogMessage&)> on_log{};
  LogLevel log_level = LogLevel::info;
  std::function<void(std::string_view server, std::string_view text)> on_stderr{};
};

/// `search_tools` and `call_tool`, to give a model in place of a catalogue that is too large to send. `Hub::call` runs
/// both. Safe from any thread.
std::vector<Tool> discovery_tools();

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
  /// The servers of a config file, as `apply` adds them. Needs `parley::parley`.
  explicit Hub(const Config& config, HubOptions options = {});
  Hub(Hub&& other) noexcept = default;
  Hub& operator=(Hub&& other) noexcept;
  ~Hub();

  /// These five change the catalogue before they return, and wait for no server. A server that goes is closed, which
  /// fails its calls in flight and no others. They throw `ConnectionError` once the hub is closed.
  void add(HubServer server);
  void remove(std::string_view server);
  /// Throws `UsageError` for a server that its config file disables.
  void enable(std::string_view server);
  void disable(std::string_view server);
  /// Makes the servers that came from a config those of this one. It leaves alone an entry that has not changed, and
  /// any server from `add`, and keeps disabled what `disable` was called for. A faulty entry is a `failed` server.
  /// Needs `parley::parley`.
  void apply(const Config& config);

  /// Ends when no server is `queued` or `connecting`, and lists whose `ttlMs` had run out are renewed. It does not wait
  /// for slow servers, and their faults do not fail it.
  Call<void> wait_async() const;
  void wait() const { wait_async().get(); }

  /// Every server's status, in the order given.
  [[nodiscard]] std::vector<ServerStatus> status() const;
  /// One server's. Like every method that takes a name, it throws `UsageError` for one that the hub does not have.
  [[nodiscard]] ServerStatus status(std::string_view server) const;

  /// Copies of the catalogue as it is now, in the order of the servers. They never wait: a list whose `ttlMs` has run
  /// out is renewed in the background.
  [[nodiscard]] std::vector<Offered<Tool>> tools() const;
  [[nodiscard]] std::vector<Offered<Resource>> resources() const;
  [[nodiscard]] std::vector<Offered<ResourceTemplate>> templates() const;
  [[nodiscard]] std::vector<Offered<Prompt>> prompts() const;

  /// The tools that best fit a query in plain words, best first. It starts no server.
  [[nodiscard]] std::vector<Offered<Tool>> search(std::string_view query, std::size_t limit = 5) const;

  /// The tools that are held back.
  [[nodiscard]] std::vector<HeldTool> held() const;
  /// Accepts exactly this definition. If the server has changed it again, the tool stays held. It waits for no server.
  Call<void> accept_async(const HeldTool& held) const;
  void accept(const HeldTool& held) const { accept_async(held).get(); }
  /// What to store for a server's next `HubServer::snapshot`: its lists, with each held tool as it was last accepted.
  /// Throws `ConnectionError` if it has neither a snapshot nor a connection.
  [[nodiscard]] Snapshot snapshot(std::string_view server) const;

  /// Runs the tool that has this name in the catalogue or in `discovery_tools`. The arguments go through
  /// `restore_arguments`, and they and the result are checked against its schemas. Here and in the two below, every
  /// failure comes from the `Call`: an unknown name as a `UsageError`, a server that is not available as a
  /// `ConnectionError`.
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

  /// Whether the rules let this server's resources and prompts be offered.
  [[nodiscard]] bool offers(std::string_view server) const;
  /// A server's client, for the facade of an extension. As with `read`, the rules apply, and a stored server is
  /// started.
  Call<std::shared_ptr<const Client>> open_async(std::string_view server, CallOptions options = {}) const;
  std::shared_ptr<const Client> open(std::string_view server, CallOptions options = {}) const {
    return open_async(server, std::move(options)).get();
  }

  /// A server's own client, past the rules and the approval; null before it has connected. It closes when the
  /// server is removed or disabled, and with the hub.
  [[nodiscard]] std::shared_ptr<const Client> client(std::string_view server) const;

  /// Lists a server's offers again, or starts it if it is `failed` or `stored`. Returns at once: follow it with `wait`.
  void refresh(std::string_view server) const;

  /// Closes every server, all at once, and fails the calls in flight. Child processes are gone when the call ends.
  Call<void> close_async() const;
  /// When this returns, no callback of the hub or its clients is running, unless it was called from one.
  void close() const noexcept;

 private:
  std::shared_ptr<internal::HubCore> core_;
};

}  // namespace parley
