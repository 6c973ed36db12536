#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "parley/token_store.hpp"

// Every callback here runs off the I/O loop, on a thread of Parley's, and may block. What it throws fails the calls
// that needed a token.
namespace parley {

/// One trip through a browser.
struct Login {
  /// Where the authorization server is to send the browser back to.
  std::string redirect_uri{};
  /// Shows `url` to a person, and returns the URL that the browser came back with. `stop` says that nobody waits.
  std::function<std::string(const std::string& url, std::stop_token stop)> visit{};
};

/// Gets ready for a login, each time that one is needed.
using Browser = std::function<Login()>;

/// Options of `loopback_browser`.
struct LoopbackOptions {
  /// Shows the URL to a person. The default is `open_in_browser`, and an `AuthorizationError` if that finds none.
  std::function<void(const std::string& url)> open{};
  std::uint16_t port = 0;  ///< Zero takes a free one. A pre-registered client may need a fixed one.
  std::string path = "/callback";
  /// The URI that the client is registered with. `http://localhost:PORT/PATH`, or the same with `127.0.0.1`, sets the
  /// path, and the port if that is zero. Any other, such as a tunnel's, must lead to `port`.
  std::string redirect_uri{};
};

/// What a `Browser` from `loopback_browser` holds. A config entry finds it there, and gives it its own redirect URI.
struct LoopbackBrowser {
  LoopbackOptions options{};
  Login operator()() const;
};

/// Receives the browser on `http://127.0.0.1:PORT/PATH`, and listens only during a login. Throws `UsageError` for a
/// path or redirect URI that cannot lead there.
Browser loopback_browser(LoopbackOptions options = {});

/// Starts `$BROWSER`, or else the desktop's browser, on an http or https URL. Returns false when there is none.
bool open_in_browser(const std::string& url);

/// A client that an authorization server knows already.
struct OAuthClient {
  std::string id{};
  std::string secret{};
  std::string private_key{};  ///< An EC, RSA or Ed25519 key as PEM, which signs a JWT in place of a secret.
  std::string key_id{};       ///< The `kid` of that JWT.
  /// The only authorization server that may see these. If it is empty, a secret, key or assertion goes only to one on
  /// the MCP server's own origin, or to one that was confirmed: see `OAuthOptions::confirm_issuer`.
  std::string issuer{};
};

/// A person logs in, through `OAuthOptions::browser`.
struct AuthorizationCode {};

/// The client acts for itself, with its secret or private key.
struct ClientCredentials {};

/// A workload presents a JWT from its platform, such as a Kubernetes service account or a CI job.
struct JwtBearer {
  /// Returns a current JWT for this authorization server.
  std::function<std::string(const std::string& issuer)> assertion{};
};

/// The person is logged in at their organization's identity provider, which grants access on their behalf.
struct EnterpriseManaged {
  std::string token_endpoint{};             ///< The identity provider's.
  OAuthClient client{};                     ///< This application, as the identity provider knows it.
  std::function<std::string()> id_token{};  ///< Returns the person's current OpenID Connect ID token.
};

/// How a first token is obtained.
using Grant = std::variant<AuthorizationCode, ClientCredentials, JwtBearer, EnterpriseManaged>;

/// How to get tokens for a server that asks for them. A value: copies share only the store.
struct OAuthOptions {
  Grant grant{};
  /// Without one, stored tokens are used and refreshed, and a call that needs a login fails at once.
  Browser browser{};
  /// Null keeps tokens in memory, for as long as the endpoint or a client of it lasts.
  std::shared_ptr<TokenStore> store{};
  /// Without an id, `client_metadata_url` is used where the server supports that. Otherwise the client registers.
  OAuthClient client{};
  std::string client_metadata_url{};   ///< The HTTPS URL of this application's client ID metadata document.
  std::string client_name = "Parley";  ///< What a person sees when the client has registered itself.
  /// Asked for in place of the resource's own list. Scopes that a refusal names are always added.
  std::vector<std::string> scopes{};
  /// Authorize before the first request, even if the server would have answered it without a token.
  bool eager = false;
  /// Ask for tokens that are bound to a key (DPoP). It happens anyway when the server requires it.
  bool dpop = false;
  /// Let a public server name an authorization server on a private network or on this machine.
  bool allow_private_addresses = false;
  std::chrono::milliseconds login_timeout = std::chrono::minutes(10);  ///< Calls' own clocks pause meanwhile.
  /// Asked whether an issuer on another origin than `server`'s may see the client's secret, key or assertion, when the
  /// options do not name it. A yes lasts as long as the tokens that it led to stay in the store.
  std::function<bool(const std::string& issuer, const std::string& server)> confirm_issuer{};
  /// An issuer that you vouch for. Its metadata may name another issuer or leave PKCE out, and it may see the secret.
  std::string trusted_issuer{};
};

}  // namespace parley
