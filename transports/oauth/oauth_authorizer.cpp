#include "transports/oauth/oauth_authorizer.hpp"

#include "client/base/text.hpp"
#include "client/runtime/outside.hpp"
#include "transports/oauth/exit_delay.hpp"
#include "transports/oauth/grants.hpp"
#include "transports/oauth/interruptible.hpp"
#include "transports/oauth/issuer_trust.hpp"
#include "transports/oauth/store_entry.hpp"

namespace parley::internal {
namespace {

bool is_due(const Credentials& credentials) { return credentials.renew_at && unix_time() >= *credentials.renew_at; }

/// Whether a failed refresh says nothing about the token, so that a login would be no better.
bool is_outage(const AuthorizationError& error) {
  const std::string code = error.code();
  const int status = error.http_status().value_or(0);
  return code == "server_error" || code == "temporarily_unavailable" || status == 408 || status >= 429 ||
         (code.empty() && status < 400);
}

/// The entry whose tokens were obtained for this very URL, if there is just one. Its resource may cover other servers
/// too, but those get its tokens only once they have named it.
std::optional<TokenKey> key_obtained_for(const Url& server, TokenStore& store) {
  std::vector<TokenKey> keys = store.keys();
  std::erase_if(keys, [&](const TokenKey& key) {
    return !resource_covers(key.resource, server) || store.load(key).value_or(Credentials()).server != server.name();
  });
  return keys.size() == 1 ? std::optional(keys.front()) : std::nullopt;
}

class OAuthAuthorizer final : public Authorizer {
 public:
  OAuthAuthorizer(Remote server, OAuthOptions options)
      : Authorizer(server.secrets, options.eager || options.store != nullptr),
        server_(std::move(server)),
        options_(std::move(options)) {
    if (!options_.store) options_.store = memory_token_store();
  }

 private:
  Async<Renewal> obtain(Need need, std::stop_token stop) override;
  Async<Renewal> adopt_stored_token(const Need& need, std::stop_token stop);
  Async<> provoke(Need& need, std::stop_token stop);
  Async<> find_issuer(const Need& need, std::stop_token stop);
  Async<Renewal> renew_from_store(const Need& need, std::stop_token stop);
  Async<Credentials> load_own();
  [[nodiscard]] std::optional<Renewal> use_as_it_is(const Need& need, const Credentials& stored);
  Async<> confirm_issuer(const Credentials& stored, std::stop_token stop);
  Async<> keep_refreshed(Credentials credentials);
  Async<> log_in(const Grants& grants, const Need& need, Credentials stored, std::stop_token stop);
  Async<> grant_unattended(const Grants& grants, Credentials request, std::stop_token stop);

  [[nodiscard]] bool unattended() const { return !std::holds_alternative<AuthorizationCode>(options_.grant); }
  [[nodiscard]] bool can_get_grant(const Need& need) const {
    return unattended() || (options_.browser && need.may_ask_person);
  }
  [[nodiscard]] bool has_enough_scope(const Need& need, const Credentials& stored) const;
  [[nodiscard]] std::optional<Credentials> left_after(const AuthorizationError& refusal, Credentials stored) const;
  [[nodiscard]] AuthorizationError login_required(const Need& need, const Credentials& stored,
                                                  const std::optional<AuthorizationError>& refusal) const;
  [[nodiscard]] Credentials wanted(const Need& need, Credentials stored) const;
  void adopt(const Credentials& credentials);

  const Remote server_;
  OAuthOptions options_;
  std::optional<Discovered> found_;
  std::optional<StoreEntry> entry_;
};

Async<Renewal> OAuthAuthorizer::obtain(Need need, std::stop_token stop) {
  if (!need.refusal && !token().empty()) {
    // The token still works, so nobody is bothered and nothing fails. If it cannot be renewed now, a refusal will come.
    need.may_ask_person = false;
    try {
      if (!found_) {
        Need anonymous;
        co_await provoke(anonymous, stop);
        co_await find_issuer(anonymous, stop);
      }
      co_return co_await renew_from_store(need, stop);
    } catch (const std::exception&) {
      set_renew_at(std::nullopt);
      co_return Renewal::none;
    }
  }
  if (!need.refusal && !options_.eager) co_return co_await adopt_stored_token(need, stop);
  if (!need.refusal) co_await provoke(need, stop);
  // After each refusal, because the server may have moved to another issuer.
  co_await find_issuer(need, stop);
  co_return co_await renew_from_store(need, stop);
}

/// Before the first request. Finding the issuer first would double the round trips of a cold start.
Async<Renewal> OAuthAuthorizer::adopt_stored_token(const Need& need, std::stop_token stop) {
  std::optional<Renewal> renewal;
  try {
    const std::function<std::optional<TokenKey>()> look = [store = options_.store, url = server_.url] {
      return key_obtained_for(url, *store);
    };
    const std::optional<TokenKey> key = co_await outside(loop(), look, stop);
    if (key && (options_.client.issuer.empty() || same_issuer(key->issuer, options_.client.issuer))) {
      entry_.emplace(loop(), options_.store, *key, server_.url.name());
      const Credentials stored = co_await load_own();
      renewal = use_as_it_is(need, stored);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The server may need no token. If it does, the store's fault is reported then.
  }
  if (!stop.stop_requested()) go_without_token();
  co_return renewal.value_or(Renewal::none);
}

Async<> OAuthAuthorizer::provoke(Need& need, std::stop_token stop) {
  auto provoking = interruptible(loop(), provoke_refusal(loop(), server_), stop);
  const Need provoked = co_await provoking;
  need.refusal = provoked.refusal;
  need.peer_address = provoked.peer_address;
}

Async<> OAuthAuthorizer::find_issuer(const Need& need, std::stop_token stop) {
  auto discovering = interruptible(loop(), discover(loop(), server_, options_, need), stop);
  found_ = co_await discovering;
  if (!entry_ || entry_->key() != found_->key())
    entry_.emplace(loop(), options_.store, found_->key(), server_.url.name());
}

/// Takes the first of these that works: the stored token, a refresh, a new grant.
Async<Renewal> OAuthAuthorizer::renew_from_store(const Need& need, std::stop_token stop) {
  // Reading needs no lock, so a good token is of use even in a store that is busy or read-only.
  Credentials stored = co_await load_own();
  if (!entry_->has_unsaved())
    if (const std::optional<Renewal> renewal = use_as_it_is(need, stored)) co_return *renewal;
  if (stored.refresh_token.empty() && !can_get_grant(need)) throw login_required(need, stored, std::nullopt);
  co_await confirm_issuer(stored, stop);

  co_await entry_->lock();
  const OnExit unlock([this] { entry_->unlock(); });
  stored = co_await load_own();
  if (entry_->has_unsaved() && !need.refusal && !is_due(stored)) {
    co_await keep_refreshed(stored);
    co_return Renewal::reused;
  }
  if (const std::optional<Renewal> renewal = use_as_it_is(need, stored)) co_return *renewal;
  // With an unsaved token the store's copy is spent already, so there is nothing more to lose.
  if (!entry_->has_unsaved()) co_await entry_->check_writable();

  const Fetcher fetcher(loop(), server_, found_->nearest);
  const Grants grants(server_, options_, fetcher, *found_);
  std::optional<AuthorizationError> refusal;
  if (has_enough_scope(need, stored) && !stored.refresh_token.empty() && need.tried < Renewal::refreshed) {
    const ExitDelay until_saved;
    if (stop.stop_requested()) co_return Renewal::none;
    try {
      const Credentials fresh = co_await grants.refresh(stored);
      co_await keep_refreshed(fresh);
      co_return Renewal::refreshed;
    } catch (const AuthorizationError& error) {
      if (is_outage(error)) throw;
      refusal = error;
    }
    if (const std::optional<Credentials> left = left_after(*refusal, stored)) {
      stored = *left;
      co_await entry_->save(stored);
    }
  }

  if (!can_get_grant(need)) throw login_required(need, stored, refusal);
  if (unattended()) {
    co_await grant_unattended(grants, wanted(need, stored), stop);
  } else {
    co_await log_in(grants, need, stored, stop);
  }
  co_return Renewal::granted;
}

/// What the store has, unless it is another client's. With no id of its own, a login goes on with any.
Async<Credentials> OAuthAuthorizer::load_own() {
  Credentials stored = co_await entry_->load();
  add_secrets(server_.secrets, stored);
  if (stored.client_id != options_.client.id && (unattended() || !options_.client.id.empty())) stored = {};
  co_return stored;
}

/// The outcome, if no request to the issuer is called for.
std::optional<Renewal> OAuthAuthorizer::use_as_it_is(const Need& need, const Credentials& stored) {
  if (stored.access_token.empty() || !has_enough_scope(need, stored)) return std::nullopt;
  if (stored.access_token == token()) return need.more_scope() ? std::optional(Renewal::none) : std::nullopt;
  if (is_due(stored)) return std::nullopt;
  adopt(stored);
  return Renewal::reused;
}

bool OAuthAuthorizer::has_enough_scope(const Need& need, const Credentials& stored) const {
  if (need.more_scope() && !has_scopes(stored.scope, need.refusal->scope)) return false;
  if (!token().empty() || !can_get_grant(need)) return true;
  const std::string configured = join(options_.scopes, " ");
  // Issuers leave this one out of what they say they granted.
  if (has_scopes(stored.scope + " offline_access", configured)) return true;
  // Asking again is of no use if the scopes were granted under other names. If some were withheld, a person may think
  // better of it, but is not pressed to at every start.
  const bool only_withheld = has_scopes(stored.requested_scope, stored.scope);
  return has_scopes(stored.requested_scope, configured) && !(only_withheld && options_.eager);
}

Async<> OAuthAuthorizer::confirm_issuer(const Credentials& stored, std::stop_token stop) {
  const IssuerMetadata& issuer = found_->issuer;
  bool confirmed = may_see_secret(issuer, server_.url, options_, stored);
  if (!confirmed && options_.confirm_issuer) {
    const std::function<bool()> ask = [confirm = options_.confirm_issuer, name = issuer.issuer,
                                       server = server_.url.name()] { return confirm(name, server); };
    set_waiting_for_person(true);
    confirmed = co_await outside(loop(), ask, stop);
    set_waiting_for_person(false);
  }
  if (!confirmed) throw unconfirmed_issuer_error(issuer, server_.url);
  // A client that was registered by hand exists at one issuer only.
  if (unattended() || !options_.client.id.empty()) options_.client.issuer = issuer.issuer;
}

/// A store that fails now fails no call, since the tokens are good. Each later request tries it again.
Async<> OAuthAuthorizer::keep_refreshed(Credentials credentials) {
  try {
    co_await entry_->save(credentials);
  } catch (const std::exception&) {
    credentials.renew_at = unix_time();
  }
  adopt(credentials);
}

/// What to keep of credentials whose refresh was refused. Nothing, if the refusal does not prove any of it dead.
std::optional<Credentials> OAuthAuthorizer::left_after(const AuthorizationError& refusal, Credentials stored) const {
  const bool registered_itself = !stored.redirect_uri.empty();
  if (registered_itself && (refusal.code() == "invalid_client" || refusal.code() == "unauthorized_client"))
    return Credentials{.scope = stored.scope};
  // An entry that does not say how its client authenticates may have been refused for want of a secret.
  if (refusal.code() != "invalid_grant" || (!registered_itself && stored.client_auth_method.empty()))
    return std::nullopt;
  stored.access_token.clear();
  stored.refresh_token.clear();
  return stored;
}

Async<> OAuthAuthorizer::log_in(const Grants& grants, const Need& need, Credentials stored, std::stop_token stop) {
  // An issuer that has forgotten a registration tells only the person, so the next login must not try it again. Tokens
  // that may still work are kept until there are new ones.
  const bool has_tokens = !stored.refresh_token.empty() || !has_enough_scope(need, stored);
  const Credentials unregistered{.scope = stored.scope};
  if (!stored.redirect_uri.empty() && !has_tokens) co_await entry_->save(unregistered);
  entry_->unlock();
  const std::function<void(bool)> on_person = [this](bool waiting) { set_waiting_for_person(waiting); };
  const Credentials granted = co_await grants.log_in(wanted(need, stored), stop, on_person);

  const ExitDelay until_saved;
  adopt(granted);
  co_await entry_->lock();
  co_await entry_->load();
  co_await entry_->save(granted);
}

Async<> OAuthAuthorizer::grant_unattended(const Grants& grants, Credentials request, std::stop_token stop) {
  const Credentials granted = co_await grants.unattended(request, stop);
  adopt(granted);
  // This grant can be had again at any time, and someone else's login cannot.
  const Credentials present = co_await entry_->load();
  if (present.client_id == granted.client_id || present.refresh_token.empty()) co_await entry_->save(granted);
}

AuthorizationError OAuthAuthorizer::login_required(const Need& need, const Credentials& stored,
                                                   const std::optional<AuthorizationError>& refusal) const {
  if (refusal && refusal->code() == "client_secret_required") return *refusal;
  const std::string name = server_.url.name();
  Json details = {{"error", "login_required"}, {"scope", wanted(need, stored).scope}};
  if (need.refusal) details.set("httpStatus", need.more_scope() ? 403 : 401);
  return AuthorizationError(
      concat(name, " needs a login", need.more_scope() ? " for " + in_quotes(need.refusal->scope) : "",
             refusal ? concat(", because the refresh failed: ", refusal->what()) : "", ". Run `parley login --url ",
             name, "` and use its token file, or set `OAuthOptions::browser`, or use a grant that needs no person."),
      details);
}

/// What to ask a new grant for: all that was granted before, and all that is lacking.
Credentials OAuthAuthorizer::wanted(const Need& need, Credentials stored) const {
  const Challenge challenge = need.refusal.value_or(Challenge());
  std::string scope = concat(stored.scope, " ", join(options_.scopes, " "), " ", challenge.scope);
  if (trim_space(scope).empty()) scope = join(found_->resource.scopes, " ");
  // On its own it would take the place of the server's default scopes.
  if (!unattended() && has_word(found_->issuer.scopes, "offline_access") && !trim_space(scope).empty())
    scope += " offline_access";
  stored.scope = join(split_scopes(scope), " ");
  stored.requested_scope = stored.scope;
  stored.refresh_token.clear();
  const bool dpop = options_.dpop || found_->resource.dpop_required || (challenge.dpop && !challenge.bearer);
  if (dpop && stored.dpop_key.empty()) stored.dpop_key = SigningKey::generate().pem();
  return stored;
}

void OAuthAuthorizer::adopt(const Credentials& credentials) {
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

std::shared_ptr<Authorizer> oauth_authorizer(const Remote& server, OAuthOptions options) {
  check_oauth_options(options);
  return std::make_shared<OAuthAuthorizer>(server, std::move(options));
}

}  // namespace parley::internal
