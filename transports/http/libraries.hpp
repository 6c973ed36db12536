// What libcurl and OpenSSL keep for the whole process.
#pragma once

#include <curl/curl.h>

namespace parley::internal {

/// Makes libcurl ready, once, and says whether it is. Safe from any thread.
bool start_libcurl() noexcept;

/// Has a handle trust the system's authorities, from a store that is read once for all connections.
void use_system_authorities(CURL* easy);

}  // namespace parley::internal
