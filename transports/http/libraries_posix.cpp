#include <curl/curl.h>
#include <dlfcn.h>
#include <openssl/crypto.h>

#include "transports/http/libraries.hpp"

namespace parley::internal {
namespace {

// OpenSSL's own clean-up at exit could come before a static client has closed its session. Only the first caller
// decides this, so it is done as the code is loaded.
[[gnu::constructor(101)]] void keep_openssl_at_exit() { OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr); }

/// The name lookup of an abandoned request runs on in a thread of libcurl's, perhaps after a plugin was unloaded.
void keep_libcurl_loaded() noexcept {
  Dl_info library{};
  if (dladdr(curl_version_info(CURLVERSION_NOW), &library) == 0) return;
  if (void* const handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) dlclose(handle);
}

}  // namespace

bool start_libcurl() noexcept {
  static const bool started = [] {
    const bool ready = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    keep_libcurl_loaded();
    return ready;
  }();
  return started;
}

}  // namespace parley::internal
