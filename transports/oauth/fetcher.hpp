#pragma once

#include <string>
#include <string_view>

#include "transports/http/http_client.hpp"

namespace parley::internal {

/// Far longer than a healthy issuer takes, because giving up on a refresh may lose its token.
inline constexpr std::chrono::seconds fetch_timeout{30};

/// A whole response.
struct Fetched {
  ResponseHead head;
  Json json;  ///< Null unless the body is JSON.
};

/// Makes the requests whose URLs an MCP server chose. They must be HTTPS, loopback aside, and lead to no address nearer
/// than `nearest`. Every failure is an `AuthorizationError`. Arguments must last until a method's coroutine ends.
class Fetcher {
 public:
  Fetcher(Loop& loop, const Remote& server, Zone nearest)
      : loop_(loop), server_(server), nearest_(nearest), multi_(std::make_shared<Multi>(loop)) {}

  [[nodiscard]] Loop& loop() const noexcept { return loop_; }
  [[nodiscard]] const Secrets& secrets() const noexcept { return server_.secrets; }

  /// The URL, if it may be used.
  [[nodiscard]] Async<Url> admit(std::string text) const;
  /// Follows redirects that may be used.
  [[nodiscard]] Async<Fetched> get(std::string text) const;
  [[nodiscard]] Async<Fetched> post(const Url& url, const Headers& headers, std::string_view body) const {
    return fetch(Verb::post, url, headers, body);
  }

 private:
  [[nodiscard]] Async<Fetched> fetch(Verb verb, const Url& url, const Headers& headers, std::string_view body) const;

  Loop& loop_;
  const Remote& server_;
  Zone nearest_;
  std::shared_ptr<Multi> multi_;  ///< Its own, so that every connection in it has passed this check of its address.
};

/// How far away an MCP server is. In doubt it is farther, which trusts it less.
Async<Zone> zone_of_server(Loop& loop, const Remote& server, std::string peer_address);

}  // namespace parley::internal
