#pragma once

#include <array>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "client/base/backoff.hpp"
#include "parley/config.hpp"
#include "toolkit/hub/context.hpp"
#include "toolkit/hub/listing.hpp"

namespace parley::internal {

/// How a server was set up. Its snapshot is kept apart, since that changes as tools are accepted.
struct ServerSetup {
  HubServer server;
  ClientOptions options;
  std::optional<ServerConfig> entry;  ///< If it came from a config.
};

/// One server of a hub: connects to it, and keeps its lists and status current. To enable, disable or reconfigure a
/// server, the hub closes its member and makes another.
class HubMember : public std::enable_shared_from_this<HubMember> {
 public:
  /// What other threads see.
  struct View {
    ServerStatus status;
    std::shared_ptr<const Snapshot> stored{};  ///< With the tools that have been accepted since.
    std::shared_ptr<const Client> client{};
    Listings listings{};
    TimePoint expiry = TimePoint::max();               ///< Of the list that expires first.
    TimePoint tools_current_until = TimePoint::min();  ///< Past, if the server may have other tools than those listed.

    template <class Definition>
    [[nodiscard]] const Listing<Definition>* listing() const {
      return std::get<SharedListing<Definition>>(listings).get();
    }
  };

  /// These run on the loop.
  struct Observers {
    Job on_progress;  ///< Its state has changed, or a list has been renewed.
    Job on_listing;
  };

  /// `switched_off` is the application's wish. A config entry may disable the server too.
  HubMember(std::shared_ptr<HubContext> context, Observers observers, std::shared_ptr<const ServerSetup> setup,
            std::shared_ptr<const Snapshot> stored, bool switched_off);

  // From any thread.
  [[nodiscard]] const std::string& name() const noexcept { return setup_->server.name; }
  [[nodiscard]] const std::string& label() const noexcept { return label_; }
  [[nodiscard]] const std::shared_ptr<const ServerSetup>& setup() const noexcept { return setup_; }
  [[nodiscard]] bool switched_off() const noexcept { return switched_off_; }
  [[nodiscard]] std::shared_ptr<const View> view() const;
  /// The same for someone who uses its lists, so those that have expired are renewed in the background.
  [[nodiscard]] std::shared_ptr<const View> view_for_use();
  /// Has its tools listed again.
  void doubt_tools();

  // On the loop.
  [[nodiscard]] ServerState state() const noexcept { return next_.status.state; }
  /// Takes a queued server's turn.
  void start();
  void refresh();
  void renew_expired();
  [[nodiscard]] bool renewing() const;
  /// Starts a stored server, and ends when there is a client and, if asked, a new list of tools. Throws if there won't.
  Async<> until_usable(bool list_tools);
  void accept(Tool definition);
  /// Ends when every connection has. From its start, the server's status is not announced.
  Async<> close(std::exception_ptr why);

 private:
  /// Keeps what the hub takes from one capability current. Each reason to load it raises `requested`, and a load that
  /// ends sets `served` to the number that it began with.
  struct Feed {
    std::string_view capability;
    std::string_view failure;  ///< How a status puts it.
    Async<> (HubMember::*load)(Feed& feed);
    Call<Subscription> (*watch)(const Client& client, Job on_change, SubscribeOptions options);
    Timer delay;
    std::size_t requested = 1;
    std::size_t served = 0;
    std::size_t needed_for_ready = 0;  ///< The server does not count as ready before this request is served.
    std::size_t renewal = 0;           ///< The latest request that came of expiry.
    bool changed = true;               ///< There is reason to think so, rather than mere doubt.
    bool past_cache = true;            ///< What `changed` was when the present load began.
    TimePoint expiry = TimePoint::max();
    Signal due{};
    Subscription subscription{};
    bool watched = false;
    std::exception_ptr error{};   ///< Of its last load.
    std::string unwatched_why{};  ///< Why its changes go unheard.
    Async<> task{};
    Async<> rewatch{};
    Backoff rewatch_backoff{};
    /// A change shows within a second, even from a server that announces one after every listing.
    Backoff reload_backoff{Duration(20), Duration(1000)};
  };

  [[nodiscard]] bool disabled() const noexcept { return switched_off_ || (setup_->entry && setup_->entry->disabled); }
  [[nodiscard]] Feed& tools_feed() noexcept { return feeds_.front(); }
  Async<> run_connection();
  ClientOptions client_options();
  /// A job for any thread, which does something to this member on the loop if it is still open.
  Job later(std::function<void(HubMember&)> action);
  void connection_lost(const ConnectionError& why);
  void give_up(std::exception_ptr why);
  void reconnected();
  void await_feeds();
  void disconnect();
  void update_status();
  [[nodiscard]] ServerStatus judge() const;
  void publish();

  void offer_stored();
  void offer_tools(std::vector<Tool> tools);
  template <class Definition>
  void offer(SharedListing<Definition> listing);
  void reload_soon(Feed& feed);
  void on_changed(Feed& feed);
  Async<> follow(Feed& feed);
  Async<> watch(Feed& feed);
  Async<> watch_again(Feed& feed, SubscriptionEnd end);
  template <class Definition>
  Async<std::vector<Definition>> fetch(Feed& feed);
  Async<> load_tools(Feed& feed);
  Async<> load_resources(Feed& feed);
  Async<> load_prompts(Feed& feed);
  Async<> load_log(Feed& feed);

  const std::shared_ptr<HubContext> context_;
  const Observers observers_;
  const std::shared_ptr<const ServerSetup> setup_;
  const std::string label_;
  const bool switched_off_;

  mutable std::mutex mutex_;
  std::shared_ptr<const View> view_;

  View next_;
  bool wanted_ = false;  ///< A server with a snapshot has been used.
  bool started_ = false;
  bool slow_ = false;
  bool closing_ = false;
  std::exception_ptr failure_;  ///< Why there is no connection, and will be none without `refresh`.
  std::exception_ptr loss_;     ///< Why there is none just now.
  std::optional<Call<Client>> attempt_;
  Broadcast progressed_;
  Broadcast disconnected_;
  Broadcast connection_gone_;
  std::list<Async<>> connections_;  ///< The present one, and earlier ones that are still closing.
  Timer slow_timer_;
  std::array<Feed, 4> feeds_;
};

/// The message of an error, without the name of its server, which stands beside it in a status.
std::string problem_of(const std::exception_ptr& error, std::string_view server);
/// Throws the `ConnectionError` of a server that cannot be called.
[[noreturn]] void throw_unavailable(const ServerStatus& status);

}  // namespace parley::internal
