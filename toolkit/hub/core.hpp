#pragma once

#include <list>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "toolkit/hub/member.hpp"

namespace parley::internal {

using SharedMember = std::shared_ptr<HubMember>;
using Members = std::vector<SharedMember>;

/// A hub's servers at one moment. It never changes.
class Roster {
 public:
  /// Throws `UsageError` if two have one name.
  explicit Roster(Members members = {});

  [[nodiscard]] const Members& members() const noexcept { return members_; }
  /// Throws `UsageError` if there is none.
  [[nodiscard]] const SharedMember& named(std::string_view server) const;
  /// The server that a name of the catalogue begins with, or null.
  [[nodiscard]] SharedMember owner_of(std::string_view name) const;

 private:
  Members members_;
  std::unordered_map<std::string_view, SharedMember> by_label_;
};

/// Keeps a hub's roster, which any thread may replace. The loop follows: it closes the servers that have left, and
/// gives the others their turns. Everything public is safe from any thread.
class HubCore : public std::enable_shared_from_this<HubCore> {
 public:
  explicit HubCore(HubOptions options);

  [[nodiscard]] std::shared_ptr<const Roster> roster() const;
  /// Replaces the roster with an edited copy. `change` runs with no lock held, and again if another thread came first.
  void edit(const std::function<void(Members&)>& change);

  /// A member for the roster. This runs the application's `prepare` and `adjust`. One that replaces another stays
  /// switched off if that was, and takes over its snapshot unless `prepare` gives one.
  SharedMember make_member(HubServer server, std::optional<ServerConfig> entry = {},
                           const HubMember* replaced = nullptr);
  /// One to take the place of `member`, with the tools that were accepted for it.
  SharedMember make_switched(const HubMember& member, bool switched_off);

  [[nodiscard]] std::vector<Offered<Tool>> search(std::string_view query, std::size_t limit) const;

  Call<void> wait_async();
  Call<void> close_async();

  const std::shared_ptr<HubContext> context;

 private:
  /// The lists of each server, by name, in the roster's order.
  using Catalogue = std::vector<std::pair<std::string, Listings>>;
  struct Leaving {
    SharedMember member;
    Async<> closing;
  };

  HubMember::Observers observers();
  void announce_change();
  HubChange take_change();
  /// Has `advance` run. Many changes share one run.
  void schedule();

  // On the loop.
  void advance();
  void see_off(const SharedMember& member, const std::exception_ptr& why);
  void give_turns(const Members& members);
  static Async<> until_settled(std::shared_ptr<HubCore> self);
  static Async<> until_closed(std::shared_ptr<HubCore> self);

  mutable std::mutex mutex_;
  std::shared_ptr<const Roster> roster_ = std::make_shared<Roster>();
  bool edited_ = false;
  Members joined_;  ///< Since the loop last looked.
  Members left_;

  std::atomic<bool> scheduled_{false};
  std::atomic<bool> change_queued_{false};
  Catalogue announced_;  ///< What `on_change` was last told of. For the lane, after the first edit.

  // For the loop.
  Broadcast advanced_;
  std::list<Leaving> leaving_;
  bool closing_ = false;
};

}  // namespace parley::internal
