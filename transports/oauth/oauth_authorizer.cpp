#include "transports/oauth/oauth_authorizer.hpp"

#include "client/base/text.hpp"
#include "client/runtime/outside.hpp"
#include "transports/oauth/grants.hpp"

namespace parley::internal {
namespace {

/// One key of a store, used from the loop.
class StoreEntry {
 public:
  StoreEntry(Loop& loop, std::shared_ptr<TokenStore> store, TokenKey key)
      : loop_(loop), store_(std::move(store)), key_(std::move(key)) {}
  StoreEntry(const StoreEntry&) = delete;
  StoreEntry& operator=(const StoreEntry&) = delete;
  ~StoreEntry() { unlock(); }

  Async<Credentials> lock_and_load() {
    return outside(loop_, [this] {
      lock_ = store_->lock(key_);
      return store_->load(key_).value_or(Credentials());
    });
  }
  Async<> save(const Credentials& credentials) {
    return outside(loop_, [this, credentials] {
      if (!lock_) lock_ = store_->lock(key_);
      store_->save(key_, credentials);
    });
  }
  void unlock() {
    if (lock_)
      loop_.run_outside(WorkKind::library, [store = store_, lock = std::move(lock_)]() mutable { lock.reset(); });
  }

 private:
  Loop& loop_;
  std::shared_ptr<TokenStore> store_;
  TokenKey key_;
  TokenStore::Lock lock_;
};

bool is_due(const Credentials& credentials) { return credentials.renew_at && unix_time() >= *credentials.renew_at; }

class OAuthAuthorizer final : public Authorizer {
 public:
  OAuthAuthorizer(Remote server, OAuthOptions options, const Secrets& secrets)
      : Authorizer(secrets, options.eager), server_(std::move(server)), options_(std::move(options)) {}

 private:
  Async<Renewal> obtain(Need need, std::stop_token stop) override;
  Async<Need> provoke_refusal(Need need);
  Async<> discover_afresh(const Need& need);
  Async<Renewal> renew_from_store(const Need& need, std::stop_token stop);
  [[nodiscard]] Credentials wanted(const Need& need, Credentials stored) const;
  void adopt(const Credentials& credentials);

  const Remote server_;
  OAuthOptions options_;
  Zone nearest_ = Zone::internet;
  std::optional<Discovered> found_;
};

Async<Renewal> OAuthAuthorizer::obtain(Need need, std::stop_token stop) {
  if (!need.refusal && !token().empty()) {
    // The token still works, so nobody is bothered and nothing fails. If it cannot be renewed now, a refusal will come.
    need.may_ask_person = false;
    try {
      co_return co_await renew_from_store(need, stop);
    } catch (const std::exception&) {
      set_renew_at(std::nullopt);
      co_return Renewal::none;
    }
  }
  if (!need.refusal) need = co_await provoke_refusal(need);
  co_await discover_afresh(need);
  co_return co_await renew_from_store(need, stop);
}

/// The server's challenge may be the only way to its metadata.
Async<Need> OAuthAuthorizer::provoke_refusal(Need need) {
  HttpClient anonymous(*Loop::current(), std::make_shared<const Remote>(server_), Limits::mebibyte, nullptr);
  const HttpRequest ping{
      .body = R"({"jsonrpc":"2.0","id":0,"method":"ping"})", .effort = Effort::none, .expect_refusal = true};
  const HttpClient::Lease transfer = co_await anonymous.open(ping);
  need.refusal = parse_challenge(transfer->head().challenges);
  need.peer_address = transfer->peer_address();
  co_return need;
}

/// After each refusal, because the server may have moved to another issuer.
Async<> OAuthAuthorizer::discover_afresh(const Need& need) {
  nearest_ = Zone::this_machine;
  if (!options_.allow_private_addresses) nearest_ = co_await zone_of_server(loop(), server_, need.peer_address);
  const Fetcher fetcher(loop(), server_, nearest_);
  found_ = co_await discover(fetcher, server_.url, need.refusal->resource_metadata, options_.client.issuer);
  if (!options_.client.id.empty()) options_.client.issuer = found_->issuer.issuer;
}

Async<Renewal> OAuthAuthorizer::renew_from_store(const Need& need, std::stop_token stop) {
  const Fetcher fetcher(loop(), server_, nearest_);
  const Grants grants(server_, options_, fetcher, *found_);
  StoreEntry entry(loop(), options_.store, {found_->issuer.issuer, found_->resource.resource});
  Credentials stored = co_await entry.lock_and_load();
  if (!options_.client.id.empty() && stored.client_id != options_.client.id) stored = {};

  const bool enough_scope = !need.more_scope() || has_scopes(stored.scope, need.refusal->scope);
  const bool another_token = !stored.access_token.empty() && stored.access_token != token();
  if (another_token && enough_scope && !is_due(stored)) {
    adopt(stored);
    co_return Renewal::reused;
  }
  if (need.more_scope() && enough_scope && !another_token && !stored.access_token.empty()) co_return Renewal::none;
  if (enough_scope && !stored.refresh_token.empty() && need.tried < Renewal::refreshed) {
    stored = co_await grants.refresh(stored);
    adopt(stored);
    co_await entry.save(stored);
    if (!stored.access_token.empty()) co_return Renewal::refreshed;
  }

  const Credentials request = wanted(need, stored);
  if (!std::holds_alternative<AuthorizationCode>(options_.grant)) {
    stored = co_await grants.unattended(request, stop);
  } else if (options_.browser && need.may_ask_person) {
    // A server that has forgotten a registration tells only the person, so the next login must not try it again.
    const Credentials unregistered{.scope = stored.scope};
    if (!stored.redirect_uri.empty() && !need.more_scope()) co_await entry.save(unregistered);
    entry.unlock();
    const std::function<void(bool)> on_person = [this](bool waiting) { set_waiting_for_person(waiting); };
    stored = co_await grants.log_in(request, stop, on_person);
  } else {
    throw AuthorizationError(
        concat(server_.url.name(), " needs a login", need.more_scope() ? " for " + in_quotes(need.refusal->scope) : "",
               ". Run `parley login --url ", server_.url.name(),
               "` and use its token file, or set `OAuthOptions::browser`, or use a grant that needs no person."),
        {{"error", "login_required"}, {"scope", request.scope}});
  }
  adopt(stored);
  co_await entry.save(stored);
  co_return Renewal::granted;
}

/// What to ask a new grant for: all that was granted before, and all that is lacking.
Credentials OAuthAuthorizer::wanted(const Need& need, Credentials stored) const {
  const Challenge challenge = need.refusal.value_or(Challenge());
  std::string scope = concat(stored.scope, " ", join(options_.scopes, " "), " ", challenge.scope);
  if (trim_space(scope).empty()) scope = join(found_->resource.scopes, " ");
  // On its own it would take the place of the server's default scopes.
  if (std::holds_alternative<AuthorizationCode>(options_.grant) && has_word(found_->issuer.scopes, "offline_access") &&
      !trim_space(scope).empty())
    scope += " offline_access";
  stored.scope = join(split_scopes(scope), " ");
  stored.refresh_token.clear();
  const bool dpop = options_.dpop || found_->resource.dpop_required || (challenge.dpop && !challenge.bearer);
  if (dpop && stored.dpop_key.empty()) stored.dpop_key = SigningKey::generate().pem();
  return stored;
}

void OAuthAuthorizer::adopt(const Credentials& credentials) {
  if (credentials.access_token.empty()) return;
  AccessToken fresh{.text = credentials.access_token, .renew_at = credentials.renew_at};
  if (credentials.dpop_bound) {
    fresh.prove = [key = SigningKey::from_pem(credentials.dpop_key), text = fresh.text](Verb verb, const Url& url,
                                                                                        std::string_view nonce) {
      return key.dpop_proof(verb_name(verb), url.name(), nonce, text);
    };
  }
  set_token(std::move(fresh));
}

void check_oauth_options(const OAuthOptions& options) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw UsageError(message);
  };
  const OAuthClient& client = options.client;
  const bool has_proof = !client.secret.empty() || !client.private_key.empty();
  if (!client.private_key.empty()) SigningKey::from_pem(client.private_key);
  require(client.secret.empty() || !client.id.empty(), "a client secret needs a client id");
  if (std::holds_alternative<ClientCredentials>(options.grant))
    require(has_proof && !client.id.empty(), "client credentials need a client id, and a secret or a private key");
  if (const auto* workload = std::get_if<JwtBearer>(&options.grant))
    require(workload->assertion != nullptr, "a JWT bearer grant needs `assertion`");
  if (const auto* enterprise = std::get_if<EnterpriseManaged>(&options.grant))
    require(enterprise->id_token && Url::parse(enterprise->token_endpoint),
            "enterprise-managed authorization needs `id_token`, and the URL of `token_endpoint`");
  const std::optional<Url> document = Url::parse(options.client_metadata_url);
  require(options.client_metadata_url.empty() || (document && document->secure() && document->path != "/"),
          "`client_metadata_url` must be an HTTPS URL with a path");
}

}  // namespace

std::shared_ptr<Authorizer> oauth_authorizer(const Remote& server, OAuthOptions options, const Secrets& secrets) {
  check_oauth_options(options);
  if (!options.store) options.store = memory_token_store();
  return std::make_shared<OAuthAuthorizer>(server, std::move(options), secrets);
}

}  // namespace parley::internal
