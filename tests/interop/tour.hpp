#pragma once

#include <string>
#include <vector>

#include "parley/parley.hpp"

namespace parley::test {

/// Uses every feature of server-everything, or of the modern server that copies it, and checks what was sent.
void tour(const Endpoint& endpoint, Revision expected);

/// Handlers for everything that a server can ask.
Handlers obliging_handlers();

/// What Ajv says against these messages, by the official schema of the revision. Empty when they are valid.
std::string schema_faults(Revision revision, const std::vector<Json>& messages);

}  // namespace parley::test
