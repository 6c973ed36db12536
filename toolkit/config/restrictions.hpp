// What a file forbids. A restriction is honoured in any host's file, or else it makes the entry faulty.
#pragma once

#include <string_view>

#include "toolkit/config/document.hpp"

namespace parley::internal::config {

/// Whether the entry or a list of names switches the server off. It needs no variables.
bool is_switched_off(std::string_view name, const Json& entry, const Document& document);
/// Whether Claude Code's lists forbid the server, which they can do by its command or URL.
bool is_forbidden(const ServerConfig& server, const Document& document);
/// Throws if the entry's program has to run somewhere other than directly on this machine.
void refuse_sandbox(const Json& entry, const Document& document);
ToolFilter read_tool_filter(std::string_view name, const Json& entry, const Document& document);

/// `*` matches any text, and `?` one character.
bool matches_pattern(std::string_view pattern, std::string_view text);
/// The name as hosts give it to a model, with `_` for any character but a letter, a digit or `-`.
std::string name_for_model(std::string_view name);

}  // namespace parley::internal::config
