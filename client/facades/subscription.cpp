#include "parley/subscription.hpp"

#include "client/session/session.hpp"

namespace parley {

Subscription::Subscription(std::shared_ptr<internal::Subscriber> subscriber) noexcept
    : subscriber_(std::move(subscriber)) {}

Subscription& Subscription::operator=(Subscription&& other) noexcept {
  const Subscription old(std::exchange(subscriber_, std::move(other.subscriber_)));
  return *this;
}

Subscription::~Subscription() { reset(); }

bool Subscription::active() const noexcept { return subscriber_ && subscriber_->active; }

void Subscription::reset() noexcept {
  auto subscriber = std::move(subscriber_);
  if (!subscriber) return;
  internal::Loop& loop = subscriber->session->loop();
  if (loop.inherited()) {
    internal::abandon_inherited(std::move(subscriber));
    return;
  }
  loop.post([subscriber] { subscriber->session->subscriptions().remove(*subscriber); });
  subscriber->scope.close();
}

}  // namespace parley
