#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "toolkit/replay/tape.hpp"

namespace parley::internal {

/// Something that the server did, and for a request of its own, how the client answered.
struct Cue {
  TapeEvent event;
  std::optional<Json> answer{};
};

/// A message from the client, and all that the server did because of it.
struct RecordedExchange {
  Json message;
  Json essence;
  std::vector<Cue> cues{};
};

/// One recorded connection, sorted by cause. The first exchange has no message: it is what came unasked.
struct ReplayScript {
  std::vector<RecordedExchange> exchanges{RecordedExchange()};
  std::map<std::string, std::vector<std::size_t>> by_essence{};  ///< Keyed by `essence_key`.

  /// The exchange whose message is most like this one, and whether they match. Null when there are none.
  [[nodiscard]] std::pair<const RecordedExchange*, bool> nearest(const Json& essence) const;
};

/// A script for each connection, in order.
std::vector<ReplayScript> scripts_from(std::span<const TapeEvent> events);

/// A request's method and parameters, without what changes from run to run.
Json essence_of(const Json& message);
std::string essence_key(const Json& essence);
/// How many values differ. What was redacted in `recorded` matches anything.
std::size_t distance_between(const Json& recorded, const Json& actual);

inline constexpr std::string_view subscription_id_key = "io.modelcontextprotocol/subscriptionId";

}  // namespace parley::internal
