#include "transports/http/url.hpp"

#include <curl/curl.h>

#include <memory>

#include "client/base/text.hpp"
#include "transports/http/headers.hpp"
#include "transports/http/zone.hpp"

namespace parley::internal {
namespace {

std::string url_part(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url, part, &text, flags);
  const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
  return text != nullptr ? text : "";
}

}  // namespace

std::optional<Url> Url::parse(std::string_view text, const Url* base) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle(curl_url(), curl_url_cleanup);
  CURLU* const parsed = handle.get();
  if (text.empty() || text.find('\0') != std::string_view::npos) return std::nullopt;
  if (base != nullptr) curl_url_set(parsed, CURLUPART_URL, base->text.c_str(), 0);
  if (curl_url_set(parsed, CURLUPART_URL, std::string(text).c_str(), 0) != CURLUE_OK) return std::nullopt;
  const std::string scheme = url_part(parsed, CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return std::nullopt;

  curl_url_set(parsed, CURLUPART_FRAGMENT, nullptr, 0);
  const std::string host = lower_case(url_part(parsed, CURLUPART_HOST));
  const std::string port = url_part(parsed, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
  return Url{.text = url_part(parsed, CURLUPART_URL),
             .origin = concat(scheme, "://", host, port.empty() ? "" : ":", port),
             .host = host.starts_with('[') ? host.substr(1, host.size() - 2) : host,
             .path = url_part(parsed, CURLUPART_PATH),
             .query = url_part(parsed, CURLUPART_QUERY),
             .port = static_cast<std::uint16_t>(std::stoi(url_part(parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT)))};
}

bool Url::loopback() const { return is_loopback_name(host); }

}  // namespace parley::internal
