// Reads the parts of `server.entry` into `server`.
#pragma once

#include "toolkit/config/variables.hpp"

namespace parley::internal::config {

void read_program(ServerConfig& server, const Document& document, Variables& variables);
void read_remote(ServerConfig& server, const Document& document, Variables& variables, const ConfigOptions& options);
void read_timeouts(ServerConfig& server, const Document& document);

/// Its `type` as a plain word, or nothing.
std::string kind_of(const Json& entry);
/// Whether an entry is for a URL. Throws if it does not say.
bool is_remote(const Json& entry);
/// The members of an "env" or "headers" object, less those that are null.
Headers read_pairs(const Json& map, Variables& variables);
std::vector<std::string> split_words(std::string_view text);

}  // namespace parley::internal::config
