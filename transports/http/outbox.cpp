#include "transports/http/outbox.hpp"

namespace parley::internal {
namespace {

Lane lane_of(const Outgoing& message) {
  if (!message.id) return Lane::one_way;
  return message.method == "subscriptions/listen" ? Lane::streams : Lane::requests;
}

}  // namespace

Letter::Letter(const Outgoing& message)
    : text(message.text),
      method(message.method),
      headers(message.headers.begin(), message.headers.end()),
      id(message.id),
      revision(message.revision),
      repeatable(message.repeatable),
      lane(lane_of(message)) {}

Outbox::~Outbox() {
  *self_ = nullptr;
  dropped_.clear_and_dispose(std::default_delete<Letter>());
  for (Queue& one : queues_)
    for (Letters* letters : {&one.waiting, &one.started}) letters->clear_and_dispose(std::default_delete<Letter>());
}

void Outbox::add(const Outgoing& message) {
  if (message.text.size() > byte_limit_ - bytes_)
    throw LimitError("the messages on their way to the server", "send_queue_bytes", byte_limit_);
  Letter& letter = *new Letter(message);
  queue(letter.lane).waiting.push_back(letter);
  bytes_ += letter.text.size();
  if (letter.id) {
    take_awaited(*letter.id);
    awaited_.emplace(*letter.id, &letter);
    letter.awaited = true;
  }
  tidy_soon();
}

Letter* Outbox::take_awaited(RequestId id) {
  const auto entry = awaited_.extract(id);
  if (!entry) return nullptr;
  entry.mapped()->awaited = false;
  return entry.mapped();
}

void Outbox::drop(Letter& letter) {
  if (std::exchange(letter.dropped, true)) return;
  if (letter.awaited) take_awaited(*letter.id);
  letter.unlink();
  dropped_.push_back(letter);
  tidy_soon();
}

void Outbox::drop_requests() {
  for (const Lane lane : {Lane::requests, Lane::streams})
    for (Letters* letters : {&queue(lane).waiting, &queue(lane).started})
      while (!letters->empty()) drop(letters->front());
}

void Outbox::tidy_soon() {
  if (std::exchange(tidy_deferred_, true)) return;
  Loop::current()->defer([self = self_] {
    if (*self != nullptr) (*self)->tidy();
  });
}

void Outbox::tidy() {
  tidy_deferred_ = false;
  bool one_way_gone = false;
  dropped_.clear_and_dispose([&](const Letter* letter) {
    bytes_ -= letter->text.size();
    if (letter->started) --queue(letter->lane).running;
    one_way_gone = one_way_gone || letter->lane == Lane::one_way;
    delete letter;
  });
  for (const Lane lane : {Lane::one_way, Lane::streams, Lane::requests}) {
    for (Queue& one = queue(lane); !one.waiting.empty() && (one.running < width_ || lane == Lane::streams);) {
      Letter& letter = one.waiting.front();
      letter.unlink();
      one.started.push_back(letter);
      ++one.running;
      letter.started = true;
      letter.work = carry_(letter);
      letter.work.start([this, &letter] { drop(letter); });
    }
  }
  if (one_way_gone) one_way_gone_.raise();
}

}  // namespace parley::internal
