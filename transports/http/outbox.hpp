#pragma once

#include <array>
#include <boost/intrusive/list.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "client/runtime/async.hpp"
#include "parley/transport.hpp"

namespace parley::internal {

/// Kinds of message that never wait for each other. A reply must get out although requests fill the wire.
enum class MessageKind : std::uint8_t { requests, one_way, streams };

/// Whether a message belongs to a revision with sessions. `initialize` does.
bool has_sessions(const Outgoing& outgoing) noexcept;

/// A message, from `Transport::send` until its HTTP exchange is over.
struct PendingMessage : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
  PendingMessage(Loop& loop, const Outgoing& outgoing);

  std::string text;
  std::string method;
  Headers headers;
  std::optional<RequestId> id;
  std::optional<Revision> revision;
  bool repeatable;
  bool in_session;  ///< Its revision has sessions, or it is `initialize`.
  MessageKind kind;
  bool awaited = false;  ///< The client waits for its reply.
  bool started = false;
  bool dropped = false;
  Timer deadline;
  Async<> work{};
};

/// Owns the messages, and runs a coroutine for a bounded number of them at a time. Use it only on the loop. Its methods
/// are safe from inside those coroutines.
class Outbox {
 public:
  Outbox(Loop& loop, std::size_t width, std::size_t byte_limit, std::function<Async<>(PendingMessage&)> carry)
      : loop_(loop), width_(width), byte_limit_(byte_limit), carry_(std::move(carry)) {}
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;
  ~Outbox();

  /// Throws `LimitError` when too much is held.
  void add(const Outgoing& outgoing);
  /// The message of a request, which is no longer `awaited` after this. Null if there is none.
  PendingMessage* take_awaited(RequestId id);
  /// Ends its coroutine and destroys it, once the present job is over.
  void drop(PendingMessage& message);
  /// Drops all but notifications and replies.
  void drop_requests();
  [[nodiscard]] bool has_one_way() const noexcept {
    return !queue(MessageKind::one_way).waiting.empty() || !queue(MessageKind::one_way).started.empty();
  }
  /// Raised after notifications or replies have gone.
  Broadcast& one_way_gone() noexcept { return one_way_gone_; }

 private:
  using Messages = boost::intrusive::list<PendingMessage, boost::intrusive::constant_time_size<false>>;
  struct Queue {
    Messages waiting;
    Messages started;
    std::size_t running = 0;
  };

  [[nodiscard]] const Queue& queue(MessageKind kind) const noexcept { return queues_[static_cast<std::size_t>(kind)]; }
  Queue& queue(MessageKind kind) noexcept { return queues_[static_cast<std::size_t>(kind)]; }
  void tidy_soon();
  void tidy();

  Loop& loop_;
  std::size_t width_;
  std::size_t byte_limit_;
  std::function<Async<>(PendingMessage&)> carry_;
  std::array<Queue, 3> queues_;
  Messages dropped_;
  boost::unordered_flat_map<RequestId, PendingMessage*> awaited_;
  std::size_t bytes_ = 0;
  bool tidy_deferred_ = false;
  Broadcast one_way_gone_;
  std::shared_ptr<Outbox*> self_ = std::make_shared<Outbox*>(this);
};

}  // namespace parley::internal
