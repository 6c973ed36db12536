#include "transports/http/libraries.hpp"

#include <curl/curl.h>
#include <openssl/crypto.h>

namespace parley::internal {
namespace {

// OpenSSL's own clean-up at exit could come before a static client has closed its session. Only the first caller
// decides this, so it is done as the code is loaded.
[[gnu::constructor(101)]] void keep_openssl_at_exit() { OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr); }

}  // namespace

bool start_libcurl() noexcept {
  static const bool started = [] {
    const bool ready = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    // The name lookup of an abandoned request runs on in a thread of libcurl's, perhaps after a plugin was unloaded.
    keep_library_loaded(curl_version_info(CURLVERSION_NOW));
    return ready;
  }();
  return started;
}

}  // namespace parley::internal
