#include "transports/http/authorities.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <mutex>
#include <utility>

#include "client/base/text.hpp"
#include "parley/paths.hpp"

namespace parley::internal {

struct Authorities {
  std::string file;  ///< Empty for the system's.
  std::filesystem::file_time_type written;
  std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)> store{X509_STORE_new(), X509_STORE_free};
};

namespace {

// A program trusts the system's and perhaps a private file or two. Each may take a megabyte.
constexpr std::size_t most_kept_authorities = 4;

using KeptAuthorities = std::deque<std::shared_ptr<const Authorities>>;

// Neither has a destructor, because a static client may still shake hands after that would have run.
constinit KeptAuthorities* kept_authorities = nullptr;
std::mutex& authorities_mutex() {
  alignas(std::mutex) static std::array<std::byte, sizeof(std::mutex)> room;
  static std::mutex& mutex = *new (room.data()) std::mutex();
  return mutex;
}

[[gnu::destructor(101)]] void free_kept_authorities() {
  // This fails if the host started OpenSSL first, and has already shut it down.
  if (OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr) == 0) return;
  // In a forked child, the holder may be a thread that is gone.
  const std::unique_lock lock(authorities_mutex(), std::try_to_lock);
  if (lock) delete std::exchange(kept_authorities, nullptr);
}

std::shared_ptr<const Authorities> find_authorities(const std::string& file, std::filesystem::file_time_type written) {
  const std::lock_guard lock(authorities_mutex());
  if (kept_authorities == nullptr) return nullptr;
  const auto found = std::ranges::find_if(
      *kept_authorities, [&](const auto& kept) { return kept->file == file && kept->written == written; });
  return found != kept_authorities->end() ? *found : nullptr;
}

void keep_authorities(std::shared_ptr<const Authorities> authorities) {
  const std::lock_guard lock(authorities_mutex());
  if (kept_authorities == nullptr) kept_authorities = new KeptAuthorities();
  kept_authorities->push_front(std::move(authorities));
  if (kept_authorities->size() > most_kept_authorities) kept_authorities->pop_back();
}

/// Reads what libcurl would, with the flags that it would set.
bool fill_store(X509_STORE* store, const char* file, const char* folder) noexcept {
  const bool filled = store != nullptr && X509_STORE_load_file(store, file) == 1 &&
                      (folder == nullptr || X509_STORE_load_path(store, folder) == 1) &&
                      X509_STORE_set_flags(store, X509_V_FLAG_TRUSTED_FIRST | X509_V_FLAG_PARTIAL_CHAIN) == 1;
  ERR_clear_error();
  return filled;
}

CURLcode verify_with_store(CURL* /*easy*/, void* context, void* store) noexcept {
  return SSL_CTX_set1_verify_cert_store(static_cast<SSL_CTX*>(context), store) == 1 ? CURLE_OK : CURLE_OUT_OF_MEMORY;
}

}  // namespace

std::shared_ptr<const Authorities> share_authorities(CURL* easy, const std::string& file) {
  // Asked once, because each call rewrites the answer.
  static const curl_version_info_data& libcurl = *curl_version_info(CURLVERSION_NOW);
  const char* const path = file.empty() ? libcurl.cainfo : file.c_str();
  const bool same_openssl =
      libcurl.ssl_version != nullptr &&
      std::string_view(libcurl.ssl_version).starts_with(concat("OpenSSL/", std::to_string(OPENSSL_VERSION_MAJOR), "."));
  if (path == nullptr || !same_openssl) return nullptr;

  std::error_code missing;
  const std::filesystem::file_time_type written = std::filesystem::last_write_time(path_from_utf8(path), missing);
  std::shared_ptr<const Authorities> authorities = find_authorities(file, written);
  if (!authorities) {
    // Not under the lock, which a child that is forked meanwhile would find held for ever.
    authorities = std::make_shared<const Authorities>(Authorities{file, written});
    if (!fill_store(authorities->store.get(), path, file.empty() ? libcurl.capath : nullptr)) return nullptr;
    keep_authorities(authorities);
  }
  if (curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, verify_with_store) != CURLE_OK) return nullptr;
  curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, authorities->store.get());
  curl_easy_setopt(easy, CURLOPT_CAINFO, nullptr);
  curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
  return authorities;
}

}  // namespace parley::internal
