#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace parley {

/// What credentials are filed under. Both strings are the server's own, byte for byte.
struct TokenKey {
  std::string issuer{};    ///< The authorization server.
  std::string resource{};  ///< The MCP server.
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 sees a null pointer in the code that this generates.
  friend auto operator<=>(const TokenKey&, const TokenKey&) = default;
};

/// The tokens for one key, and the client that they were issued to. All of it is secret. `to_json` and `from_json` turn
/// it into text for a keychain, and back.
struct Credentials {
  std::string access_token{};
  std::string refresh_token{};
  std::string scope{};                     ///< What was granted, with spaces between.
  std::optional<std::int64_t> renew_at{};  ///< Shortly before the access token expires, in seconds since 1970.
  std::string dpop_key{};                  ///< The private key that the tokens are bound to, if any, as PEM.
  bool dpop_bound = false;                 ///< The access token needs a proof. The refresh token may even if not.
  std::string client_id{};
  std::string client_secret{};  ///< Kept only for a client that registered itself.
  std::string client_auth_method{};
  std::string redirect_uri{};     ///< Kept only for a client that registered itself.
  std::string requested_scope{};  ///< What was asked for. A server may grant less, or use other names.
  std::string server{};  ///< The URL that the tokens were last obtained for, less its query. It gets them unasked.

  void fields(auto& field) {
    field.sparse("accessToken", access_token);
    field.sparse("refreshToken", refresh_token);
    field.sparse("scope", scope);
    field("renewAt", renew_at);
    field.sparse("dpopKey", dpop_key);
    field.defaulted("dpopBound", dpop_bound);
    field.sparse("clientId", client_id);
    field.sparse("clientSecret", client_secret);
    field.sparse("clientAuthMethod", client_auth_method);
    field.sparse("redirectUri", redirect_uri);
    field.sparse("requestedScope", requested_scope);
    field.sparse("server", server);
  }
  friend bool operator==(const Credentials&, const Credentials&) = default;
};

/// Keeps credentials between connections. Its methods are called off the I/O loop, from any thread, perhaps several at
/// once. They may block, and what they throw fails the calls that needed a token. Before a refresh or a login, `save`
/// is tried with what is there already, so that nothing is spent on tokens that cannot be kept.
class TokenStore {
 public:
  /// Holds a lock until it is destroyed, which may happen on another thread.
  using Lock = std::shared_ptr<void>;

  virtual ~TokenStore() = default;
  virtual std::optional<Credentials> load(const TokenKey& key) = 0;
  virtual void save(const TokenKey& key, const Credentials& credentials) = 0;
  virtual void erase(const TokenKey& key) = 0;
  /// Waits until no other user of the store holds this key, so that a refresh token is spent once. It is held across
  /// `load`, the token request and `save`, and never while a person logs in.
  virtual Lock lock(const TokenKey& key) = 0;
  /// Every key that has credentials. With them a new connection sends its token at once, and `logout` also works when
  /// the server is gone or has changed its issuer.
  virtual std::vector<TokenKey> keys() { return {}; }
};

/// A store that lasts as long as the pointer.
std::shared_ptr<TokenStore> memory_token_store();

/// `parley/tokens.json` in `$XDG_STATE_HOME`, or else in `~/.local/state`, or on Windows in `%LOCALAPPDATA%`. Throws
/// `UsageError` when there is no such folder.
std::string default_token_file();

/// A store in a file that only its owner can read, and that any number of processes may share. Nothing is created until
/// it is needed. Its methods throw `UsageError` when the file cannot be read or written.
std::shared_ptr<TokenStore> file_token_store(std::string path = default_token_file());

}  // namespace parley
