// What libcurl and OpenSSL keep for the whole process.
#pragma once

namespace parley::internal {

/// Makes libcurl ready, once, and says whether it is. Safe from any thread.
bool start_libcurl() noexcept;

/// Keeps the shared library that holds this address from ever being unloaded.
void keep_library_loaded(const void* address) noexcept;

}  // namespace parley::internal
