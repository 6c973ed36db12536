#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <list>

#include "client/base/backoff.hpp"
#include "toolkit/hub/context.hpp"

namespace parley::internal {

/// One list of one server. It never changes once it is published.
template <class Definition>
struct Listing {
  std::vector<Offered<Definition>> items;
  std::unordered_map<std::string_view, const Offered<Definition>*> by_name;
};
template <class Definition>
using SharedListing = std::shared_ptr<const Listing<Definition>>;

/// One server of a hub: connects to it, and keeps its lists and status current.
class HubMember : public std::enable_shared_from_this<HubMember> {
 public:
  /// What other threads see.
  struct View {
    ServerStatus status;
    std::shared_ptr<const Client> client{};
    std::tuple<SharedListing<Tool>, SharedListing<Resource>, SharedListing<ResourceTemplate>, SharedListing<Prompt>>
        listings{};
  };

  /// `on_state` runs on the loop after each change of state.
  HubMember(std::shared_ptr<HubContext> context, HubServer server, Job on_state);

  /// These three are safe from any thread.
  [[nodiscard]] const std::string& name() const noexcept { return server_.name; }
  [[nodiscard]] const std::string& label() const noexcept { return label_; }
  [[nodiscard]] std::shared_ptr<const View> view() const;

  /// The rest are for the loop.
  [[nodiscard]] ServerState state() const noexcept { return next_.status.state; }
  /// Takes a queued server's turn.
  void start();
  void refresh();
  /// Ends when every connection has.
  Async<> close();

 private:
  /// Keeps the lists of one capability current.
  struct Feed {
    std::string_view capability;
    Async<> (HubMember::*load)();
    Call<Subscription> (*watch)(const Client& client, Job on_change, SubscribeOptions options);
    Signal stale{};
    Subscription subscription{};
    bool watched = false;
    bool awaited = false;         ///< The server does not count as ready before its next listing.
    std::exception_ptr error{};   ///< Of its last listing.
    std::string unwatched_why{};  ///< Why its changes go unheard.
    Async<> task{};
    Async<> rewatch{};
    Backoff rewatch_backoff{};
    /// A change shows within a second, even from a server that announces one after every listing.
    Backoff relist_backoff{Duration(20), Duration(1000)};
  };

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
  ServerStatus judge() const;
  void publish();

  Async<> follow(Feed& feed);
  Async<> watch(Feed& feed);
  Async<> watch_again(Feed& feed, SubscriptionEnd end);
  Async<> load_tools();
  Async<> load_resources();
  Async<> load_prompts();
  template <class Definition>
  void offer(std::vector<Definition> definitions);

  const std::shared_ptr<HubContext> context_;
  const HubServer server_;
  const std::string label_;
  const Job on_state_;

  mutable std::mutex mutex_;
  std::shared_ptr<const View> view_;

  View next_;
  bool started_ = false;
  bool slow_ = false;
  bool closing_ = false;
  std::exception_ptr failure_;  ///< Why there is no connection, and will be none without `refresh`.
  std::exception_ptr loss_;     ///< Why there is none just now.
  std::size_t round_ = 0;       ///< Counts starts and refreshes.
  std::optional<Call<Client>> attempt_;
  Broadcast disconnected_;
  Signal connection_gone_;
  std::list<Async<>> connections_;  ///< The present one, and earlier ones that are still closing.
  Timer slow_timer_;
  std::array<Feed, 3> feeds_;
};

}  // namespace parley::internal
