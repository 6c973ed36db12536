#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "transports/oauth/discovery.hpp"
#include "transports/oauth/token_endpoint.hpp"

namespace parley::internal {

/// The ways to get tokens from one authorization server, for one MCP server. What it refers to must outlast it.
class Grants {
 public:
  Grants(const Remote& server, const OAuthOptions& options, const Fetcher& fetcher, const Discovered& discovered)
      : server_(server), options_(options), fetcher_(fetcher), found_(discovered) {}

  /// Spends the refresh token.
  [[nodiscard]] Async<Credentials> refresh(Credentials credentials) const;
  /// Any grant but the authorization code. `wanted` has the scope and the DPoP key.
  [[nodiscard]] Async<Credentials> unattended(Credentials wanted, std::stop_token stop) const;
  /// The authorization code grant. `wanted` may also have an earlier registration.
  [[nodiscard]] Async<Credentials> log_in(Credentials wanted, std::stop_token stop,
                                          std::function<void(bool)> on_person) const;

 private:
  [[nodiscard]] Async<Credentials> redeem(Credentials credentials, Form form) const;
  [[nodiscard]] Async<Credentials> with_client(Credentials wanted, std::string redirect_uri) const;
  [[nodiscard]] Async<std::string> identity_assertion(const EnterpriseManaged& grant, std::string scope,
                                                      std::stop_token stop) const;
  [[nodiscard]] Async<std::string> visit(const Login& login, std::string url, std::stop_token stop) const;

  const Remote& server_;
  const OAuthOptions& options_;
  const Fetcher& fetcher_;
  const Discovered& found_;
};

}  // namespace parley::internal
