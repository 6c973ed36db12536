#include "transports/http/cookies.hpp"

#include <curl/curl.h>

#include <ctime>

#include "client/base/text.hpp"
#include "transports/http/headers.hpp"

namespace parley::internal {
namespace {

// What a browser must be able to keep: https://www.rfc-editor.org/rfc/rfc6265#section-6.1
constexpr std::size_t most_cookies = 50;
constexpr std::size_t longest_cookie = 4096;

bool removes_cookie(std::string_view attributes) {
  bool expired = false;
  for (const std::string_view attribute : split(attributes, ";")) {
    const std::string_view name = trim_space(attribute.substr(0, attribute.find('=')));
    const std::string value(trim_space(attribute.substr(attribute.find('=') + 1)));
    if (equal_ignoring_case(name, "Max-Age")) return value == "0" || value.starts_with('-');
    if (equal_ignoring_case(name, "Expires")) {
      const std::time_t when = curl_getdate(value.c_str(), nullptr);
      expired = when != -1 && when <= std::time(nullptr);
    }
  }
  return expired;
}

}  // namespace

void Cookies::set(std::string_view header) {
  const std::string_view pair = header.substr(0, header.find(';'));
  const std::size_t equals = pair.find('=');
  if (equals == std::string_view::npos || pair.size() > longest_cookie || !is_header_value(pair)) return;
  const std::string name(trim_space(pair.substr(0, equals)));
  values_.erase(name);
  if (!name.empty() && values_.size() < most_cookies && !removes_cookie(header.substr(pair.size())))
    values_.emplace(name, trim_space(pair.substr(equals + 1)));
}

std::string Cookies::header(std::string_view own) const {
  std::string text(own);
  for (const auto& [name, value] : values_) text += concat(text.empty() ? "" : "; ", name, "=", value);
  return text;
}

}  // namespace parley::internal
