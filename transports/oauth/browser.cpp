#include "transports/oauth/browser.hpp"

#include "client/base/host_variable.hpp"
#include "client/base/text.hpp"
#include "parley/error.hpp"
#include "parley/oauth.hpp"
#include "transports/http/url.hpp"
#include "transports/oauth/form.hpp"
#include "transports/oauth/loopback_receiver.hpp"

namespace parley {

bool open_in_browser(const std::string& url) {
  if (!internal::Url::parse(url)) throw UsageError("only an http or https URL can be opened in a browser");
  return internal::start_browser(internal::host_variable("BROWSER").value_or(""), url);
}

Login LoopbackBrowser::operator()() const {
  const std::optional<internal::Url> registered = internal::Url::parse(options.redirect_uri);
  const auto receiver =
      std::make_shared<internal::LoopbackReceiver>(options.port, registered && registered->host == "localhost");
  return {registered ? options.redirect_uri : receiver->origin() + options.path,
          [receiver, open = options.open, path = options.path](const std::string& url, const std::stop_token& stop) {
            open(url);
            return receiver->receive(path, internal::query_fields(url)["state"], stop);
          }};
}

Browser loopback_browser(LoopbackOptions options) {
  if (!options.redirect_uri.empty()) {
    const std::optional<internal::Url> uri = internal::Url::parse(options.redirect_uri);
    const bool leads_here = uri && !uri->secure() && (uri->host == "localhost" || uri->host == "127.0.0.1");
    if (leads_here && options.port == 0) options.port = uri->port;
    if (!uri || options.port == 0)
      throw UsageError(
          internal::concat("a browser cannot come back to ", internal::in_quotes(options.redirect_uri),
                           ": make it http://localhost:PORT/..., or give the callback port that it leads to"));
    options.path = uri->path;
  }
  if (!options.path.starts_with('/')) throw UsageError("the path of the loopback receiver must start with a slash");
  if (!options.open) {
    options.open = [](const std::string& url) {
      if (!open_in_browser(url))
        throw AuthorizationError(
            "a login is needed, but there is no browser to open. Set BROWSER, or run `parley login`.");
    };
  }
  return LoopbackBrowser{std::move(options)};
}

}  // namespace parley
