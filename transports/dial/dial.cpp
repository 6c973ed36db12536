#include "parley/dial.hpp"

#include <filesystem>

#include "client/base/host_variable.hpp"
#include "client/base/text.hpp"
#include "client/runtime/running_call.hpp"
#include "parley/paths.hpp"
#include "transports/dial/dial_secrets.hpp"
#include "transports/http/http_transport.hpp"
#include "transports/oauth/oauth_authorizer.hpp"
#include "transports/oauth/revocation.hpp"

namespace parley {
namespace {

internal::Url server_url(std::string_view text) {
  std::optional<internal::Url> url = internal::Url::parse(internal::trim_space(text));
  if (url) return std::move(*url);
  // Without what could be a password or a key.
  text = text.substr(0, text.find('?'));
  text.remove_prefix(text.rfind('@') + 1);
  throw UsageError(internal::in_quotes(text) + " is not a valid URL that starts with http:// or https://");
}

TlsOptions checked_tls(TlsOptions tls) {
  for (const std::string* file : {&tls.ca_file, &tls.certificate_file, &tls.key_file}) {
    std::error_code error;
    if (!file->empty() && !std::filesystem::exists(path_from_utf8(*file), error))
      throw UsageError(internal::concat("the TLS file ", internal::in_quotes(*file), " does not exist"));
  }
  if (tls.ca_file.empty()) tls.ca_file = internal::host_variable("SSL_CERT_FILE").value_or("");
  return tls;
}

internal::Remote checked_remote(std::string_view url, const DialOptions& options) {
  internal::check_headers(options.headers);
  if (options.token && options.oauth) throw UsageError("set either `token` or `oauth`, not both");
  if (options.max_requests == 0) throw UsageError("`max_requests` must be at least 1");

  return {.url = server_url(url),
          .headers = options.headers,
          .route = {checked_tls(options.tls), options.proxy, options.unix_socket, options.http2},
          .max_requests = options.max_requests,
          .secrets = internal::dial_secrets(url, options),
          .try_sse_first = options.try_sse_first};
}

Json extensions_of(const std::optional<OAuthOptions>& oauth) {
  if (oauth && std::holds_alternative<ClientCredentials>(oauth->grant))
    return {{"io.modelcontextprotocol/oauth-client-credentials", {}}};
  if (oauth && std::holds_alternative<EnterpriseManaged>(oauth->grant))
    return {{"io.modelcontextprotocol/enterprise-managed-authorization", {}}};
  return {};
}

}  // namespace

Endpoint dial(std::string_view url, DialOptions options) {
  internal::Remote remote = checked_remote(url, options);
  const Secrets secrets = remote.secrets;
  const Json extensions = extensions_of(options.oauth);
  if (options.token) remote.authorizer = internal::callback_authorizer(std::move(options.token), secrets);
  if (options.oauth) remote.authorizer = internal::oauth_authorizer(remote, std::move(*options.oauth));

  const auto shared = std::make_shared<const internal::Remote>(std::move(remote));
  return {.name = secrets.redact(shared->url.name()),
          .open =
              [shared](std::shared_ptr<Receiver> receiver, const Limits& limits) {
                return std::make_unique<internal::HttpTransport>(*internal::Loop::current(), shared,
                                                                 std::move(receiver), limits);
              },
          .http = true,
          .changing_credentials = shared->authorizer != nullptr,
          .extensions = extensions,
          .secrets = secrets};
}

Call<LogoutResult> logout_async(std::string_view url, DialOptions options) {
  internal::Remote remote = checked_remote(url, options);
  if (!options.oauth || !options.oauth->store) throw UsageError("`logout` needs the `oauth.store` that has the tokens");
  const auto dispatcher = std::make_shared<internal::Dispatcher>(internal::Loop::create(), nullptr);
  return internal::start_call(dispatcher, "logout",
                              internal::log_out(dispatcher->loop(), std::move(remote), std::move(*options.oauth)));
}

}  // namespace parley
