#include "transports/oauth/fetcher.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "client/json/parse.hpp"
#include "client/runtime/outside.hpp"

namespace parley::internal {
namespace {

// Enough for a move to HTTPS, to another host and to another path.
constexpr int most_metadata_redirects = 3;

Async<std::vector<Zone>> zones_of_host(Loop& loop, const std::string& host) {
  return outside(loop, [host] { return look_up_zones(host); });
}

}  // namespace

Async<Url> Fetcher::admit(std::string text) const {
  const std::optional<Url> url = Url::parse(text);
  if (!url || !(url->secure() || url->loopback()))
    throw AuthorizationError(concat("OAuth needs HTTPS, and ", in_quotes(url ? url->name() : text), " is not"));
  if (nearest_ == Zone::this_machine) co_return *url;
  const std::vector<Zone> zones = co_await zones_of_host(loop_, url->host);
  if (!zones.empty() && std::ranges::min(zones) < nearest_)
    throw AuthorizationError(concat(server_.url.name(), " sent this client to ", in_quotes(url->name()),
                                    ", which is a private address or this machine. If that is as it should be, set "
                                    "`allow_private_addresses`."));
  co_return *url;
}

Async<Fetched> Fetcher::get(std::string text) const {
  const Headers none;
  for (int redirects = 0;; ++redirects) {
    const Url url = co_await admit(text);
    Fetched fetched = co_await fetch(Verb::get, url, none, "");
    const std::optional<Url> next = Url::parse(fetched.head.location, &url);
    if (fetched.head.status / 100 != 3 || !next || redirects == most_metadata_redirects) co_return fetched;
    text = next->text;
  }
}

Async<Fetched> Fetcher::fetch(Verb verb, const Url& url, const Headers& headers, std::string_view body) const {
  const bool own_origin = url.origin == server_.url.origin;
  const Route elsewhere{.tls = {.ca_file = server_.route.tls.ca_file}, .proxy = server_.route.proxy};
  Transfer transfer(multi_, own_origin ? server_.route : elsewhere, url, Limits::mebibyte);
  transfer.confine(nearest_, fetch_timeout);
  transfer.headers().add("Accept", "application/json");
  transfer.headers().add(headers);
  transfer.headers().suppress("Authorization");
  if (own_origin) transfer.headers().add(server_.headers);
  // A token request must not be entrusted to a connection that may be about to close.
  transfer.use_new_connection(verb != Verb::get);
  transfer.start(verb, url, body, verb == Verb::get);
  while (transfer.running() && !transfer.streaming()) co_await transfer.progress();
  if (!transfer.completed() && !transfer.streaming())
    throw AuthorizationError(concat("could not reach ", in_quotes(url.name()), ": ", transfer.failure()));
  co_return Fetched{transfer.head(), parse_first(std::move(transfer.body()), {}).value};
}

Async<Zone> zone_of_server(Loop& loop, const Remote& server, std::string peer_address) {
  if (!server.route.unix_socket.empty() || server.url.loopback()) co_return Zone::this_machine;
  // The peer may be a proxy, and the name may have changed its address since, so neither is trusted alone.
  const std::vector<Zone> zones = co_await zones_of_host(loop, server.url.host);
  if (zones.empty()) co_return Zone::internet;
  co_return std::max(std::ranges::max(zones), zone_of(peer_address).value_or(Zone::internet));
}

}  // namespace parley::internal
