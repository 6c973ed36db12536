#include "transports/oauth/discovery.hpp"

#include <algorithm>

#include "client/base/text.hpp"

namespace parley::internal {
namespace {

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
      }
    }
    co_return std::nullopt;
  }

  /// Whether every place said that it has no such document, rather than failing or giving a wrong one.
  [[nodiscard]] bool absent() const noexcept { return absent_; }
  [[nodiscard]] AuthorizationError error(const Url& server) const {
    return AuthorizationError(
        concat("could not find out how to authorize with ", server.name(), ": ", join(notes_, "; ")));
  }

 private:
  const Fetcher& fetcher_;
  Words notes_;
  bool absent_ = true;
};

Async<std::optional<IssuerMetadata>> find_issuer(DocumentSearch& search, std::string issuer, bool guessed) {
  const std::optional<Url> url = Url::parse(issuer);
  const Words urls = url ? issuer_metadata_urls(*url) : Words{issuer};
  const std::function read = [&](const Json& document) {
    // A guess has no spelling to hold the server to.
    return read_issuer_metadata(document, guessed && document["issuer"] == Json(issuer + "/") ? issuer + "/" : issuer);
  };
  co_return co_await search.find(urls, read);
}

void check_issuer(const Words& named, const std::string& required, const Url& server) {
  if (required.empty() || has_word(named, required)) return;
  throw AuthorizationError(concat("the client's credentials are for ", in_quotes(required), ", but ", server.name(),
                                  " takes tokens from ", in_quotes(join(named))));
}

}  // namespace

Async<Discovered> discover(const Fetcher& fetcher, const Url& server, std::string hint, std::string required_issuer) {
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
    check_issuer(resource->issuers, required_issuer, server);
    Words issuers = required_issuer.empty() ? resource->issuers : Words{required_issuer};
    issuers.resize(std::min(issuers.size(), most_issuers));
    for (const std::string& name : issuers) {
      const std::optional<IssuerMetadata> issuer = co_await find_issuer(search, name, false);
      if (issuer) co_return Discovered{*resource, *issuer};
    }
  } else if (search.absent()) {
    // In revision 2025-03-26 the MCP server is its own authorization server.
    std::optional<IssuerMetadata> issuer = co_await find_issuer(search, server.origin, true);
    if (!issuer && search.absent()) issuer = default_issuer_metadata(server);
    if (issuer) {
      check_issuer({issuer->issuer}, required_issuer, server);
      co_return Discovered{{.resource = server.path == "/" ? server.origin : server.name()}, *issuer};
    }
  }
  throw search.error(server);
}

}  // namespace parley::internal
