#pragma once

#include "client/session/extension_calls.hpp"

namespace parley::internal {

/// The body of the call that starts a feed for this subscriber. It ends once the feed has confirmed.
Async<Subscription> open_feed(Operation& operation, std::shared_ptr<Subscriber> subscriber, std::shared_ptr<Feed> feed);

}  // namespace parley::internal
