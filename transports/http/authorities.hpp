#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

namespace parley::internal {

/// Certificate authorities. Reading the system's takes ten times as long as a handshake, and libcurl would do it for
/// each client, so they are shared by all who trust the same file.
struct Authorities;

/// Has a handle trust those in `file`, or the system's if that is empty. Keep the result for as long as the handle. If
/// it is null, nothing was set, and libcurl must read them itself. Safe from any thread.
[[nodiscard]] std::shared_ptr<const Authorities> share_authorities(CURL* easy, const std::string& file);

}  // namespace parley::internal
