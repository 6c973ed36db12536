// The skills and events of a snapshot. They stay JSON, so that parley::core needs nothing of parley::extensions.
#pragma once

#include "parley/snapshot.hpp"

namespace parley::internal::contract {

/// Lists those that the server declared.
void take_extension_lists(const Client& client, const CallOptions& options, Snapshot& contract);

/// Adds those that were recorded to a snapshot's JSON, in an order that does not depend on the server's.
void store_extension_lists(const Snapshot& contract, Json& file);

/// The list "skills" or "events" of a snapshot's JSON, or null if it has none. Throws `UsageError`.
Json read_extension_list(const Json& file, std::string_view name);

}  // namespace parley::internal::contract
