#include "transports/oauth/jwt.hpp"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "client/base/text.hpp"
#include "parley/content.hpp"
#include "parley/error.hpp"
#include "transports/http/authorizer.hpp"

namespace parley::internal {
namespace {

using Octets = std::vector<unsigned char>;

template <class T, class Free>
std::unique_ptr<T, Free> owned_by(T* pointer, Free free) {
  return {pointer, free};
}

void expect_openssl(bool succeeded, std::string_view what) {
  if (succeeded) return;
  ERR_clear_error();
  throw AuthorizationError(concat("OpenSSL could not ", what));
}

std::string base64url(std::string_view bytes) {
  std::string text = encode_base64(bytes);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::string base64url(std::span<const unsigned char> bytes) {
  return base64url(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

/// JWS wants the two numbers side by side, where OpenSSL gives DER.
Octets plain_ecdsa_signature(const Octets& der, int number_bytes) {
  const unsigned char* start = der.data();
  const auto parsed = owned_by(d2i_ECDSA_SIG(nullptr, &start, static_cast<long>(der.size())), ECDSA_SIG_free);
  expect_openssl(parsed != nullptr, "read its own signature");
  Octets plain(static_cast<std::size_t>(number_bytes) * 2);
  BN_bn2binpad(ECDSA_SIG_get0_r(parsed.get()), plain.data(), number_bytes);
  BN_bn2binpad(ECDSA_SIG_get0_s(parsed.get()), plain.data() + number_bytes, number_bytes);
  return plain;
}

}  // namespace

std::string random_text() {
  std::array<unsigned char, 32> bytes{};
  expect_openssl(RAND_bytes(bytes.data(), bytes.size()) == 1, "make random bytes");
  return base64url(bytes);
}

std::string digest_text(std::string_view text) {
  std::array<unsigned char, 32> digest{};
  expect_openssl(EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_sha256(), nullptr) == 1, "hash");
  return base64url(digest);
}

struct SigningKey::Algorithm {
  const char* name;
  const char* key_type;
  const char* digest;
  int curve_bits;
};

SigningKey::SigningKey(EVP_PKEY* key) : key_(key, EVP_PKEY_free) {
  static constexpr std::array<Algorithm, 5> algorithms{{{"ES256", "EC", "SHA256", 256},
                                                        {"ES384", "EC", "SHA384", 384},
                                                        {"ES512", "EC", "SHA512", 521},
                                                        {"RS256", "RSA", "SHA256", 0},
                                                        {"EdDSA", "ED25519", nullptr, 0}}};
  const auto found = std::ranges::find_if(algorithms, [key](const Algorithm& one) {
    return key != nullptr && EVP_PKEY_is_a(key, one.key_type) == 1 &&
           (one.curve_bits == 0 || one.curve_bits == EVP_PKEY_get_bits(key));
  });
  ERR_clear_error();
  if (found == algorithms.end())
    throw UsageError("the private key is not an unencrypted EC, RSA or Ed25519 key in PEM");
  algorithm_ = &*found;
}

SigningKey SigningKey::from_pem(std::string_view pem) {
  const auto source = owned_by(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  pem_password_cb* const never_ask = [](char*, int, int, void*) { return -1; };
  return SigningKey(PEM_read_bio_PrivateKey(source.get(), nullptr, never_ask, nullptr));
}

SigningKey SigningKey::generate() { return SigningKey(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")); }

std::string SigningKey::pem() const {
  const auto sink = owned_by(BIO_new(BIO_s_mem()), BIO_free);
  expect_openssl(PEM_write_bio_PrivateKey(sink.get(), key_.get(), nullptr, nullptr, 0, nullptr, nullptr) == 1,
                 "write a key");
  std::string text(BIO_ctrl_pending(sink.get()), '\0');
  BIO_read(sink.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

std::string SigningKey::sign(Json header, Json claims) const {
  header.set("alg", algorithm_->name);
  claims.set("jti", random_text()).set("iat", unix_time());
  const std::string text = concat(base64url(header.dump()), ".", base64url(claims.dump()));

  const auto context = owned_by(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  Octets signature(static_cast<std::size_t>(EVP_PKEY_get_size(key_.get())));
  std::size_t size = signature.size();
  expect_openssl(
      EVP_DigestSignInit_ex(context.get(), nullptr, algorithm_->digest, nullptr, nullptr, key_.get(), nullptr) == 1 &&
          EVP_DigestSign(context.get(), signature.data(), &size, reinterpret_cast<const unsigned char*>(text.data()),
                         text.size()) == 1,
      "sign a JWT");
  signature.resize(size);
  if (algorithm_->curve_bits != 0) signature = plain_ecdsa_signature(signature, (algorithm_->curve_bits + 7) / 8);
  return concat(text, ".", base64url(signature));
}

std::string SigningKey::dpop_proof(std::string_view verb, std::string_view url, std::string_view nonce,
                                   std::string_view access_token) const {
  std::array<unsigned char, 65> point{};  // A marker, then x and y.
  expect_openssl(EVP_PKEY_get_octet_string_param(key_.get(), OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, point.data(),
                                                 point.size(), nullptr) == 1,
                 "read the DPoP key");
  const Json jwk = {{"kty", "EC"},
                    {"crv", "P-256"},
                    {"x", base64url(std::span(point).subspan(1, 32))},
                    {"y", base64url(std::span(point).subspan(33))}};
  Json claims = {{"htm", verb}, {"htu", url}};
  if (!nonce.empty()) claims.set("nonce", nonce);
  if (!access_token.empty()) claims.set("ath", digest_text(access_token));
  return sign({{"typ", "dpop+jwt"}, {"jwk", jwk}}, claims);
}

}  // namespace parley::internal
