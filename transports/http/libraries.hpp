// What libcurl and OpenSSL keep for the whole process.
#pragma once

namespace parley::internal {

/// Makes libcurl ready, once, and says whether it is. Safe from any thread.
bool start_libcurl() noexcept;

}  // namespace parley::internal
