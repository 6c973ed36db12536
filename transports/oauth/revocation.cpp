#include "transports/oauth/revocation.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "client/runtime/outside.hpp"
#include "transports/oauth/issuer_trust.hpp"
#include "transports/oauth/token_endpoint.hpp"

namespace parley::internal {
namespace {

/// The server's own keys. Where it cannot be asked, its resource is the closest one in the store that covers it.
std::vector<TokenKey> keys_of(const Url& server, const std::optional<Discovered>& found, TokenStore& store) {
  std::vector<TokenKey> keys = store.keys();
  std::string resource = found ? found->resource.resource : "";
  for (const TokenKey& key : keys)
    if (!found && key.resource.size() > resource.size() && resource_covers(key.resource, server))
      resource = key.resource;
  std::erase_if(keys, [&](const TokenKey& key) { return key.resource != resource; });
  if (found && std::ranges::count(keys, found->key()) == 0) keys.push_back(found->key());
  return keys;
}

/// Erases the entries, and returns those that had tokens.
std::map<TokenKey, Credentials> take_entries(TokenStore& store, const std::vector<TokenKey>& keys) {
  std::map<TokenKey, Credentials> taken;
  for (const TokenKey& key : keys) {
    if (!store.load(key)) continue;
    // A refresh under way would put its tokens back.
    const TokenStore::Lock lock = store.lock(key);
    const Credentials credentials = store.load(key).value_or(Credentials());
    store.erase(key);
    if (!credentials.access_token.empty() || !credentials.refresh_token.empty()) taken[key] = credentials;
  }
  return taken;
}

Async<> revoke_entry(const Fetcher& fetcher, const Url& server, const OAuthOptions& options,
                     const IssuerMetadata& issuer, const Credentials& credentials) {
  if (issuer.revocation_endpoint.empty())
    throw AuthorizationError(concat(quoted_issuer(issuer.issuer), " has no revocation endpoint"));
  if (credentials.client_id == options.client.id && !may_see_secret(issuer, server, options, credentials))
    throw unconfirmed_issuer_error(issuer, server);
  const ClientIdentity identity = identity_for(credentials, options.client, issuer);
  if (!credentials.refresh_token.empty())
    co_await revoke_token(fetcher, issuer, identity, credentials.refresh_token, "refresh_token");
  if (credentials.access_token.empty()) co_return;
  try {
    co_await revoke_token(fetcher, issuer, identity, credentials.access_token, "access_token");
  } catch (const AuthorizationError&) {
    // It may have gone with its refresh token, and not every issuer can revoke an access token:
    // https://www.rfc-editor.org/rfc/rfc7009#section-2
    if (credentials.refresh_token.empty()) throw;
  }
}

}  // namespace

Async<LogoutResult> log_out(Loop& loop, Remote server, OAuthOptions options) {
  const Secrets& secrets = server.secrets;
  std::optional<Discovered> found;
  std::string why_not = "the server no longer names their issuer";
  try {
    const Need need = co_await provoke_refusal(loop, server);
    found = co_await discover(loop, server, options, need);
  } catch (const Error& error) {
    why_not = error.what();
  }

  auto taking = outside(loop, [store = options.store, url = server.url, found] {
    return take_entries(*store, keys_of(url, found, *store));
  });
  const std::map<TokenKey, Credentials> taken = co_await taking;
  if (taken.empty() && !found) {
    // A store that cannot list its keys may still have tokens.
    auto listing = outside(loop, [store = options.store] { return store->keys().empty(); });
    const bool lists_nothing = co_await listing;
    if (lists_nothing) throw AuthorizationError(secrets.redact("could not look for the server's tokens: " + why_not));
  }

  std::size_t revoked = 0;
  for (const auto& entry : taken) {
    add_secrets(secrets, entry.second);
    if (!found || entry.first != found->key()) continue;
    const Fetcher fetcher(loop, server, found->nearest);
    try {
      co_await revoke_entry(fetcher, server.url, options, found->issuer, entry.second);
      ++revoked;
    } catch (const AuthorizationError& error) {
      why_not = error.what();
    }
  }
  LogoutResult result{.had_tokens = !taken.empty(), .revoked = !taken.empty() && revoked == taken.size()};
  if (result.had_tokens && !result.revoked) result.why_not_revoked = secrets.redact(why_not);
  co_return result;
}

}  // namespace parley::internal
