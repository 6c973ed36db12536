#include "transports/http/outbox.hpp"

#include "client/protocol/features.hpp"

namespace parley::internal {
namespace {

MessageKind kind_of(const Outgoing& outgoing) {
  if (!outgoing.id) return MessageKind::one_way;
  return outgoing.streams ? MessageKind::streams : MessageKind::requests;
}

}  // namespace

bool has_sessions(const Outgoing& outgoing) noexcept {
  return !outgoing.revision || features_of(*outgoing.revision).sessions;
}

PendingMessage::PendingMessage(Loop& loop, const Outgoing& outgoing)
    : text(outgoing.text),
      method(outgoing.method),
      headers(outgoing.headers.begin(), outgoing.headers.end()),
      id(outgoing.id),
      revision(outgoing.revision),
      repeatable(outgoing.repeatable),
      in_session(has_sessions(outgoing)),
      kind(kind_of(outgoing)),
      deadline(loop) {}

Outbox::~Outbox() {
  *self_ = nullptr;
  dropped_.clear_and_dispose(std::default_delete<PendingMessage>());
  for (Queue& one : queues_)
    for (Messages* messages : {&one.waiting, &one.started})
      messages->clear_and_dispose(std::default_delete<PendingMessage>());
}

void Outbox::add(const Outgoing& outgoing) {
  if (outgoing.text.size() > byte_limit_ - bytes_)
    throw LimitError("the messages on their way to the server", "send_queue_bytes", byte_limit_);
  PendingMessage& message = *new PendingMessage(loop_, outgoing);
  queue(message.kind).waiting.push_back(message);
  bytes_ += message.text.size();
  if (message.id) {
    take_awaited(*message.id);
    awaited_.emplace(*message.id, &message);
    message.awaited = true;
  }
  tidy_soon();
}

PendingMessage* Outbox::take_awaited(RequestId id) {
  const auto found = awaited_.find(id);
  if (found == awaited_.end()) return nullptr;
  PendingMessage* const message = found->second;
  awaited_.erase(found);
  message->awaited = false;
  return message;
}

void Outbox::drop(PendingMessage& message) {
  if (std::exchange(message.dropped, true)) return;
  if (message.awaited) take_awaited(*message.id);
  message.unlink();
  dropped_.push_back(message);
  tidy_soon();
}

void Outbox::drop_requests() {
  for (const MessageKind kind : {MessageKind::requests, MessageKind::streams})
    for (Messages* messages : {&queue(kind).waiting, &queue(kind).started})
      while (!messages->empty()) drop(messages->front());
}

void Outbox::tidy_soon() {
  if (std::exchange(tidy_deferred_, true)) return;
  loop_.defer([self = self_] {
    if (*self != nullptr) (*self)->tidy();
  });
}

void Outbox::tidy() {
  tidy_deferred_ = false;
  bool one_way_gone = false;
  dropped_.clear_and_dispose([&](const PendingMessage* message) {
    bytes_ -= message->text.size();
    if (message->started) --queue(message->kind).running;
    one_way_gone = one_way_gone || message->kind == MessageKind::one_way;
    delete message;
  });
  for (const MessageKind kind : {MessageKind::one_way, MessageKind::streams, MessageKind::requests}) {
    for (Queue& one = queue(kind); !one.waiting.empty() && (one.running < width_ || kind == MessageKind::streams);) {
      PendingMessage& message = one.waiting.front();
      message.unlink();
      one.started.push_back(message);
      ++one.running;
      message.started = true;
      message.work = carry_(message);
      message.work.start([this, &message] { drop(message); });
    }
  }
  if (one_way_gone) one_way_gone_.raise();
}

}  // namespace parley::internal
