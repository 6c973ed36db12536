// What a hub calls things, and which of them it offers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parley/hub.hpp"

namespace parley::internal {

inline constexpr std::string_view label_separator = "__";

/// The part of a name that stands for its server. It never holds or runs into the separator, so the first separator
/// in a name ends it, and no server can give a tool a name that is another's.
std::string server_label(std::string_view server);

/// The hub's names for these distinct names of one server, in the same order.
std::vector<std::string> hub_names(std::string_view label, const std::vector<std::string_view>& names);

/// Whether the hub's rules, the endpoint and the tool itself let a model use it.
bool offers_tool(const HubOptions& options, const HubServer& server, const Tool& tool);
/// Whether a server's resources and prompts are offered.
bool offers_server(const HubOptions& options, std::string_view server);

}  // namespace parley::internal
