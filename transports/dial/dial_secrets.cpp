#include "transports/dial/dial_secrets.hpp"

#include <algorithm>
#include <cstdlib>

#include "client/base/ascii.hpp"
#include "client/base/credentials.hpp"
#include "client/base/percent.hpp"
#include "client/base/text.hpp"
#include "transports/http/header_secrets.hpp"

namespace parley::internal {
namespace {

void add_url(const Secrets& secrets, std::string_view url) {
  url = url.substr(0, url.find('#'));
  const std::string_view address = url.substr(0, url.find('?'));
  secrets.add_setting({}, address);
  // Some hosted servers have the key in their path. The first two parts are the scheme and the host.
  const std::vector<std::string_view> parts = split(address, "/");
  for (std::size_t index = 2; index < parts.size(); ++index)
    if (looks_random(parts[index])) secrets.add(parts[index]);
  for (const std::string_view field : split(url.substr(address.size()), "?&")) {
    const std::size_t equals = field.find('=');
    std::string value(field.substr(equals + 1));
    add_parameter(secrets, field.substr(0, equals), value);
    std::ranges::replace(value, '+', ' ');
    add_parameter(secrets, field.substr(0, equals), percent_decoded(value));
  }
}

void add_proxy(const Secrets& secrets, std::string_view proxy) {
  secrets.add_setting({}, proxy.find("://") == std::string_view::npos ? concat("http://", proxy) : std::string(proxy));
}

void add_client(const Secrets& secrets, const OAuthClient& client) {
  secrets.add(client.secret);
  secrets.add(client.private_key);
  // https://www.rfc-editor.org/rfc/rfc6749#section-2.3.1
  if (!client.secret.empty()) secrets.add(concat(percent_encoded(client.id), ":", percent_encoded(client.secret)));
}

}  // namespace

Secrets dial_secrets(std::string_view url, const DialOptions& options) {
  const Secrets secrets;
  add_url(secrets, trim_space(url));
  add_headers(secrets, options.headers);
  secrets.add(options.tls.key_password);
  if (options.proxy) add_proxy(secrets, *options.proxy);
  for (const char* name : {"https_proxy", "HTTPS_PROXY", "http_proxy", "all_proxy", "ALL_PROXY"})
    if (const char* proxy = std::getenv(name); proxy != nullptr && !options.proxy) add_proxy(secrets, proxy);
  if (options.oauth) {
    add_client(secrets, options.oauth->client);
    if (const auto* managed = std::get_if<EnterpriseManaged>(&options.oauth->grant))
      add_client(secrets, managed->client);
  }
  return secrets;
}

}  // namespace parley::internal
