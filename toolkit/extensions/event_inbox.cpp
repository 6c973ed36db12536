#include "toolkit/extensions/event_inbox.hpp"

#include "parley/meta_keys.hpp"
#include "parley/skills.hpp"

namespace parley::internal {
namespace {

/// What is remembered of an id. A long one is kept as its digest, so that memory does not depend on the server.
std::string short_form(const std::string& id) {
  constexpr std::size_t longest_kept = 64;
  return id.size() <= longest_kept ? id : skill_digest(id);
}

}  // namespace

EventInbox::EventInbox(const Extension& extension, Events::OnEvent on_event, const EventOptions& options)
    : server_(extension.server_name()),
      secrets_(extension.secrets()),
      callbacks_(std::make_shared<Callbacks>(Callbacks{std::move(on_event), options})),
      position_(options.cursor),
      reported_position_(options.cursor) {}

bool EventInbox::take(const Json& occurrence, FeedContext& context) {
  if (!report_gap(context)) return false;
  Event event;
  try {
    event = context.decode<Event>(occurrence);
  } catch (const ProtocolError& error) {
    context.tolerate(DiagnosticKind::malformed_field, error.what());
    return true;
  }
  std::string id = short_form(event.id);
  if (known_ids_.contains(id)) return true;
  event.server = server_;
  if (event.meta.is_object()) event.meta.erase(meta_key::subscription);
  if (!context.deliver([callbacks = callbacks_, event = std::move(event)] { callbacks->on_event(event); }, occurrence))
    return false;
  remember(std::move(id));
  return true;
}

void EventInbox::remember(std::string id) {
  known_ids_.insert(latest_ids_.emplace_back(std::move(id)));
  if (latest_ids_.size() <= callbacks_->options.remembered_ids) return;
  known_ids_.erase(latest_ids_.front());
  latest_ids_.pop_front();
}

void EventInbox::move_to(const Json& cursor, FeedContext& context) {
  position_ = cursor.is_string() ? Cursor(cursor.as_string()) : std::nullopt;
  // A position beyond a gap must not be stored before the gap is known.
  if (!report_gap(context) || !position_ || position_ == reported_position_ || !callbacks_->options.on_cursor) return;
  if (context.deliver([callbacks = callbacks_, at = *position_] { callbacks->options.on_cursor(at); }, cursor))
    reported_position_ = position_;
}

void EventInbox::interrupted() {
  if (!position_) gap_ = EventGap::no_replay;
}

bool EventInbox::report_gap(FeedContext& context) {
  if (!gap_) return true;
  if (!callbacks_->options.on_gap) {
    context.tolerate(DiagnosticKind::callbacks_dropped, "a subscription to events has a gap, so some may be missing");
  } else if (!context.deliver([callbacks = callbacks_, gap = *gap_] { callbacks->options.on_gap(gap); }, {})) {
    return false;
  }
  gap_.reset();
  return true;
}

void EventInbox::report(const RpcError& failure, FeedContext& context) {
  if (!callbacks_->options.on_error) return;
  const RpcError error(failure.code(), secrets_.redact(failure.message()), secrets_.redact_json(failure.data()));
  // With no room it is dropped: nothing is lost by a failure that has passed.
  std::ignore =
      context.deliver([callbacks = callbacks_, error] { callbacks->options.on_error(error); }, error.to_json());
}

}  // namespace parley::internal
