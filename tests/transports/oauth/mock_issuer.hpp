#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "tests/transports/http/mock_http.hpp"
#include "transports/oauth/form.hpp"

namespace parley::test {

/// An authorization server that rotates refresh tokens, and an MCP server that wants its tokens. The tool `admin` needs
/// the scope `write`. Every secret that it makes starts with "secret-". The script sees both servers' requests first.
class ProtectedServer {
 public:
  explicit ProtectedServer(Script script = {}, Era era = Era::modern);

  /// Options whose browser approves at once.
  OAuthOptions options();
  Client connect(const OAuthOptions& oauth, ClientOptions client = {}) const;
  /// The error of connecting, which must hold no secret.
  AuthorizationError refusal(const OAuthOptions& oauth) const;
  [[nodiscard]] TokenKey key() const { return {issuer.origin(), server.url()}; }
  /// Makes every access token so far invalid.
  void expire_tokens();
  /// Answers a token request as usual, with these members changed.
  void grant(Visit& visit, const Json& changes = {});
  /// The token requests of one grant type.
  [[nodiscard]] std::vector<internal::Form> grants(std::string_view type) const;

  Events<internal::Form> logins;
  Events<std::string> revoked;

 private:
  void serve_issuer(Visit& visit);
  void serve_resource(Visit& visit);

  Script script_;
  std::mutex mutex_;
  int serial_ = 0;
  std::map<std::string, std::string> scopes_;  ///< Of each live token and code.

 public:
  MockHttp issuer;
  MockHttp server;
};

}  // namespace parley::test
