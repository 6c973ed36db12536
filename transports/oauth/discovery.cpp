#include "transports/oauth/discovery.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "transports/oauth/interruptible.hpp"

namespace parley::internal {
namespace {

// Each costs up to three requests, and real servers name one or two.
constexpr std::size_t most_issuers = 4;

/// Tries one place after another for a document, and remembers why each was no good.
class DocumentSearch {
 public:
  explicit DocumentSearch(const Fetcher& fetcher) : fetcher_(fetcher) {}

  template <class Metadata>
  Async<std::optional<Metadata>> find(const Words& urls,
                                      const std::function<std::optional<Metadata>(const Json&)>& read) {
    for (const std::string& url : urls) {
      try {
        const Fetched fetched = co_await fetcher_.get(url);
        std::optional<Metadata> metadata = fetched.head.ok() ? read(fetched.json) : std::nullopt;
        if (metadata) co_return metadata;
        if (fetched.head.status >= 500 || fetched.head.status == 429) absent_ = false;
        notes_.push_back(concat(in_quotes(url), " answered HTTP ", std::to_string(fetched.head.status),
                                fetched.head.ok() ? " with no metadata" : ""));
      } catch (const AuthorizationError& error) {
        absent_ = false;
        notes_.emplace_back(error.what());
        if (!untrusted_ && error.code() == "issuer_not_trusted") untrusted_ = error;
      }
    }
    co_return std::nullopt;
  }

  /// Whether every place said that it has no such document, rather than failing or giving a wrong one.
  [[nodiscard]] bool absent() const noexcept { return absent_; }
  [[nodiscard]] AuthorizationError error(const Url& server) const {
    if (untrusted_) return *untrusted_;
    return AuthorizationError(
        concat("could not find out how to authorize with ", server.name(), ": ", join(notes_, "; ")));
  }

 private:
  const Fetcher& fetcher_;
  Words notes_;
  std::optional<AuthorizationError> untrusted_;  ///< It says what to do, so it stands for all the notes.
  bool absent_ = true;
};

Async<std::optional<IssuerMetadata>> find_issuer(DocumentSearch& search, std::string issuer,
                                                 const OAuthOptions& options) {
  const std::optional<Url> url = Url::parse(issuer);
  const Words urls = url ? issuer_metadata_urls(*url) : Words{issuer};
  const std::function read = [&](const Json& document) {
    return read_issuer_metadata(document, issuer, same_issuer(issuer, options.trusted_issuer));
  };
  co_return co_await search.find(urls, read);
}

/// The issuers to try, of those that the server names.
Words usable_issuers(Words named, const OAuthOptions& options, const Url& server) {
  const std::string& required = options.client.issuer;
  const std::string& preferred = required.empty() ? options.trusted_issuer : required;
  for (const std::string& name : named)
    if (same_issuer(name, preferred)) return {name};
  if (!required.empty())
    throw AuthorizationError(concat("the client's credentials are for ", quoted_issuer(required), ", but ",
                                    server.name(), " takes tokens from ", in_quotes(join(named))));
  named.resize(std::min(named.size(), most_issuers));
  return named;
}

Async<Discovered> find_metadata(const Fetcher& fetcher, const Url& server, std::string hint,
                                const OAuthOptions& options) {
  DocumentSearch search(fetcher);
  Words urls = resource_metadata_urls(server);
  if (const std::optional<Url> hinted = Url::parse(hint, &server)) {
    // Relative to the server's URL it would inherit a password.
    const std::string text = concat(hinted->name(), hinted->query.empty() ? "" : "?", hinted->query);
    std::erase(urls, text);
    urls.insert(urls.begin(), text);
  }
  const std::function read = [&](const Json& document) { return read_resource_metadata(document, server); };
  const std::optional<ResourceMetadata> resource = co_await search.find(urls, read);

  if (resource) {
    const Words issuers = usable_issuers(resource->issuers, options, server);
    for (const std::string& name : issuers) {
      const std::optional<IssuerMetadata> issuer = co_await find_issuer(search, name, options);
      if (issuer) co_return Discovered{*resource, *issuer};
    }
  } else if (search.absent()) {
    // In revision 2025-03-26 the MCP server is its own authorization server.
    std::optional<IssuerMetadata> issuer = co_await find_issuer(search, server.origin, options);
    if (!issuer && search.absent()) issuer = default_issuer_metadata(server);
    if (issuer) {
      usable_issuers({issuer->issuer}, options, server);
      co_return Discovered{{.resource = server.path == "/" ? server.origin : server.name()}, *issuer};
    }
  }
  throw search.error(server);
}

}  // namespace

Async<Need> provoke_refusal(Loop& loop, const Remote& server) {
  HttpClient anonymous(loop, std::make_shared<const Remote>(server), Limits::mebibyte, nullptr);
  const HttpRequest ping{
      .body = R"({"jsonrpc":"2.0","id":0,"method":"ping"})", .effort = Effort::none, .expect_refusal = true};
  std::stop_source too_late;
  Timer timer(loop);
  timer.start(fetch_timeout, [&too_late] { too_late.request_stop(); });
  auto asking = interruptible(loop, anonymous.open(ping), too_late.get_token());
  try {
    const HttpClient::Lease transfer = co_await asking;
    co_return Need{.refusal = parse_challenge(transfer->head().challenges), .peer_address = transfer->peer_address()};
  } catch (const CancelledError&) {
    throw AuthorizationError(concat(server.url.name(), " did not say in time how to authorize with it"));
  }
}

Async<Discovered> discover(Loop& loop, const Remote& server, const OAuthOptions& options, const Need& need) {
  Zone nearest = Zone::this_machine;
  if (!options.allow_private_addresses) nearest = co_await zone_of_server(loop, server, need.peer_address);
  const Fetcher fetcher(loop, server, nearest);
  Discovered found = co_await find_metadata(fetcher, server.url, need.refusal->resource_metadata, options);
  found.nearest = nearest;
  co_return found;
}

}  // namespace parley::internal
