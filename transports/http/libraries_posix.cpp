#include <dlfcn.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <mutex>
#include <string_view>
#include <utility>

#include "transports/http/libraries.hpp"

namespace parley::internal {
namespace {

constinit std::mutex authorities_mutex;
constinit X509_STORE* system_authorities = nullptr;

// OpenSSL's own clean-up at exit could come before a static client has closed its session. Only the first caller
// decides this, so it is done as the code is loaded.
[[gnu::constructor(101)]] void keep_openssl_at_exit() { OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr); }

[[gnu::destructor(101)]] void free_system_authorities() {
  // It fails if the host started OpenSSL first, and has already shut it down.
  if (OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr) == 0) return;
  // In a forked child, the holder may be a thread that is gone.
  const std::unique_lock lock(authorities_mutex, std::try_to_lock);
  if (lock) X509_STORE_free(std::exchange(system_authorities, nullptr));
}

/// The name lookup of an abandoned request runs on in a thread of libcurl's, perhaps after a plugin was unloaded.
void keep_libcurl_loaded() noexcept {
  Dl_info library{};
  if (dladdr(curl_version_info(CURLVERSION_NOW), &library) == 0) return;
  if (void* const handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) dlclose(handle);
}

/// Reads what libcurl would, with the flags that it would set.
X509_STORE* read_system_authorities() noexcept {
  X509_STORE* const store = X509_STORE_new();
  if (store == nullptr) return nullptr;
  const curl_version_info_data& libcurl = *curl_version_info(CURLVERSION_NOW);
  if (libcurl.cainfo != nullptr) X509_STORE_load_file(store, libcurl.cainfo);
  if (libcurl.capath != nullptr) X509_STORE_load_path(store, libcurl.capath);
  X509_STORE_set_flags(store, X509_V_FLAG_TRUSTED_FIRST | X509_V_FLAG_PARTIAL_CHAIN);
  ERR_clear_error();
  return store;
}

CURLcode lend_system_authorities(CURL* /*easy*/, void* context, void* /*unused*/) noexcept {
  std::unique_lock lock(authorities_mutex);
  if (system_authorities == nullptr) {
    // Not under the lock, which a child that is forked meanwhile would find held for ever.
    lock.unlock();
    X509_STORE* const store = read_system_authorities();
    if (store == nullptr) return CURLE_OUT_OF_MEMORY;
    lock.lock();
    X509_STORE_free(std::exchange(system_authorities, store));
  }
  SSL_CTX_set1_verify_cert_store(static_cast<SSL_CTX*>(context), system_authorities);
  return CURLE_OK;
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

void use_system_authorities(CURL* easy) {
  // A libcurl with another TLS library, or with the platform's own store, finds the authorities by itself.
  static const bool can_share = [] {
    const curl_version_info_data& libcurl = *curl_version_info(CURLVERSION_NOW);
    return libcurl.cainfo != nullptr && libcurl.ssl_version != nullptr &&
           std::string_view(libcurl.ssl_version).starts_with("OpenSSL/3");
  }();
  if (!can_share || curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, lend_system_authorities) != CURLE_OK) return;
  curl_easy_setopt(easy, CURLOPT_CAINFO, nullptr);
  curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
}

}  // namespace parley::internal
