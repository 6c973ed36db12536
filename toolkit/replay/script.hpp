#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "parley/recording.hpp"
#include "toolkit/replay/event_log.hpp"

namespace parley::internal {

/// Something that the server did, and for a request of its own, how the client answered.
struct ServerAction {
  RecordedEvent event;
  std::optional<Json> answer{};
};

/// A message from the client, and all that the server did because of it.
struct RecordedExchange {
  Json message;
  Json signature;
  std::vector<ServerAction> actions{};
  Json reply = nullptr;
};

/// One recorded connection, sorted by cause. The first exchange has no message: it is what came unasked.
struct ReplayScript {
  std::vector<RecordedExchange> exchanges{RecordedExchange()};
  std::map<std::string, std::vector<std::size_t>> by_signature{};  ///< Keyed by `signature_key`.
  ReplayOptions options{};

  /// The exchange whose message is most like this one, and whether they match. Null when there are none.
  [[nodiscard]] std::pair<const RecordedExchange*, bool> nearest(const Json& signature) const;
};

/// A script for each connection, in order.
std::vector<ReplayScript> scripts_from(std::span<const RecordedEvent> events, const ReplayOptions& options);

/// A request's method and parameters, without what changes from run to run.
Json signature_of(const Json& message, const ReplayOptions& options);
std::string signature_key(const Json& signature);
/// How many values differ. What was redacted in `recorded` matches anything.
std::size_t distance_between(const Json& recorded, const Json& actual);

inline constexpr std::string_view subscription_id_key = "io.modelcontextprotocol/subscriptionId";

}  // namespace parley::internal
