#pragma once

#include <deque>
#include <unordered_set>

#include "parley/events.hpp"

namespace parley::internal {

/// Hands one subscription's events to the application, each once, and keeps the position that they have reached.
class EventInbox {
 public:
  EventInbox(const Extension& extension, Events::OnEvent on_event, const EventOptions& options);

  [[nodiscard]] const Cursor& position() const noexcept { return position_; }

  /// Returns false if the application is too far behind to take it. The position must then stay where it is.
  [[nodiscard]] bool take(const Json& occurrence, FeedContext& context);
  /// Moves to the `cursor` of a result or a notification. Absent means that there is none.
  void move_to(const Json& cursor, FeedContext& context);
  /// Delivery broke off. That loses events only if there is no position to go on from.
  void interrupted();
  void truncated() { gap_ = EventGap::truncated; }
  void report(const RpcError& error, FeedContext& context);

 private:
  /// Shared with the callbacks that wait their turn, so that state inside a callable lasts from one to the next.
  struct Callbacks {
    Events::OnEvent on_event;
    EventOptions options;
  };

  /// Returns false while a gap is still waiting for room.
  bool report_gap(FeedContext& context);
  void remember(std::string id);

  std::string server_;
  Secrets secrets_;
  std::shared_ptr<const Callbacks> callbacks_;
  Cursor position_;
  Cursor reported_position_;
  std::optional<EventGap> gap_;
  std::deque<std::string> latest_ids_;
  std::unordered_set<std::string_view> known_ids_;  ///< Views of those.
};

}  // namespace parley::internal
