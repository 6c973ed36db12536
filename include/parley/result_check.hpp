#pragma once

#include <string_view>
#include <vector>

#include "parley/error.hpp"

namespace parley {

/// Where a method's result is not what the revision allows, though a client may tolerate it. It knows the handshake,
/// the lists, `tools/call`, `resources/read`, `prompts/get` and `completion/complete`, and finds nothing in any other
/// method's result, in a task, or in a request for input. Tools' own schemas are left to `Schema::problems`. Safe from
/// any thread.
std::vector<Violation> result_violations(Revision revision, std::string_view method, const Json& result);

}  // namespace parley
