#pragma once

#include <string>
#include <string_view>

#include "parley/call.hpp"
#include "parley/dial.hpp"

namespace parley {

/// What `logout` did.
struct LogoutResult {
  bool had_tokens = false;  ///< The store had tokens for the server. They are gone from it now.
  bool revoked = false;     ///< Their issuer has withdrawn them too.
  std::string why_not_revoked{};
};

/// Takes a server's tokens out of `options.oauth->store`, and asks their issuer to revoke them. Give it what you give
/// `dial`. Clients that are connected keep their access token until the server refuses it. Safe from any thread. Throws
/// `UsageError` without a store. Needs `parley::parley`.
Call<LogoutResult> logout_async(std::string_view url, DialOptions options);
inline LogoutResult logout(std::string_view url, DialOptions options) {
  return logout_async(url, std::move(options)).get();
}

}  // namespace parley
