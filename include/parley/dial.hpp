#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "parley/oauth.hpp"
#include "parley/transport.hpp"

namespace parley {

/// PEM files for TLS. The server's certificate and name are always verified.
struct TlsOptions {
  std::string ca_file{};           ///< Trusted in place of the system's authorities. The default is `$SSL_CERT_FILE`.
  std::string certificate_file{};  ///< The client's own certificate.
  std::string key_file{};          ///< Its private key, unless that is in `certificate_file`.
  std::string key_password{};
};

/// Why a bearer token is wanted.
struct TokenRequest {
  bool refused = false;  ///< The server refused the last one.
  std::string scope{};   ///< The scopes that it named then, with spaces between.
};

/// How a server is reached over HTTP.
struct DialOptions {
  /// Sent with every request, and only to the server's own origin. A call's header of the same name wins.
  Headers headers{};
  /// Returns a bearer token, before the first request and again after a refusal. It runs off the I/O loop, one at a
  /// time for an endpoint and its copies, and may block. It belongs to the endpoint and is left to finish when the
  /// calls that wait for it give up, so it must own what it uses.
  std::function<std::string(const TokenRequest&)> token{};
  /// Gets and renews tokens with OAuth, in place of `token`.
  std::optional<OAuthOptions> oauth{};
  TlsOptions tls{};
  /// A proxy's URL, or "" for none. Unset follows `https_proxy`, `http_proxy`, `all_proxy` and `no_proxy`, except for
  /// a server on loopback.
  std::optional<std::string> proxy{};
  /// Connect to this socket, whatever host the URL names.
  std::string unix_socket{};
  /// Requests on the wire at once; more wait their turn. Over HTTP/1.1 each takes a connection.
  std::size_t max_requests = 256;
  /// Use HTTP/2 over TLS where the server offers it. Tool calls can then fail when a server retires its connection.
  bool http2 = false;
  /// Try the older HTTP+SSE before Streamable HTTP, as `"type": "sse"` in a config file asks.
  bool try_sse_first = false;
};

/// A server at an http or https URL, on Streamable HTTP or the older HTTP+SSE. Nothing is sent before `connect`. Throws
/// `UsageError` for a bad URL, header or option. Needs `parley::parley`: it is not in `parley::core`.
Endpoint dial(std::string_view url, DialOptions options = {});

}  // namespace parley
