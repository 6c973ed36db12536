#include "transports/oauth/form.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <memory>
#include <new>

#include "client/base/text.hpp"

namespace parley::internal {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string decode_form_text(std::string_view encoded) {
  std::string text(encoded);
  std::ranges::replace(text, '+', ' ');
  int size = 0;
  const CurlText decoded(curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size), curl_free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), static_cast<std::size_t>(size)};
}

}  // namespace

std::string percent_encode(std::string_view text) {
  if (text.empty()) return {};
  const CurlText encoded(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  if (!encoded) throw std::bad_alloc();
  return encoded.get();
}

std::string encode_form(const Form& form) {
  std::string text;
  for (const auto& [name, value] : form)
    if (!value.empty()) text += concat(text.empty() ? "" : "&", percent_encode(name), "=", percent_encode(value));
  return text;
}

Form query_fields(std::string_view url) {
  Form form;
  url = url.substr(0, url.find('#'));
  for (std::size_t at = url.find('?'); at != std::string_view::npos;) {
    const std::size_t start = at + 1;
    at = url.find('&', start);
    const std::string_view field = url.substr(start, at - start);
    const std::size_t equals = std::min(field.find('='), field.size());
    form.emplace(decode_form_text(field.substr(0, equals)),
                 decode_form_text(field.substr(std::min(equals + 1, field.size()))));
  }
  return form;
}

}  // namespace parley::internal
