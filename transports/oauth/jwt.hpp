#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "parley/json.hpp"

struct evp_pkey_st;

namespace parley::internal {

/// 256 random bits, in base64url.
std::string random_text();
/// The SHA-256 digest, in base64url.
std::string digest_text(std::string_view text);

/// A private key that signs JWTs. Copies share it.
class SigningKey {
 public:
  /// Throws `UsageError` unless it is an unencrypted EC, RSA or Ed25519 key.
  static SigningKey from_pem(std::string_view pem);
  /// A new key for ES256.
  static SigningKey generate();

  [[nodiscard]] std::string pem() const;
  /// Adds `alg` to the header, and `jti` and `iat` to the claims.
  [[nodiscard]] std::string sign(Json header, Json claims) const;
  /// Proves, for one request, that the sender holds this key, which `generate` made (RFC 9449).
  [[nodiscard]] std::string dpop_proof(std::string_view verb, std::string_view url, std::string_view nonce,
                                       std::string_view access_token) const;

 private:
  struct Algorithm;
  explicit SigningKey(evp_pkey_st* key);

  std::shared_ptr<evp_pkey_st> key_;
  const Algorithm* algorithm_;
};

}  // namespace parley::internal
