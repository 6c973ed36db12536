#include "transports/oauth/form.hpp"

#include <algorithm>

#include "client/base/percent.hpp"
#include "client/base/text.hpp"

namespace parley::internal {
namespace {

std::string decode_form_text(std::string_view encoded) {
  std::string text(encoded);
  std::ranges::replace(text, '+', ' ');
  return percent_decoded(text);
}

}  // namespace

std::string encode_form(const Form& form) {
  std::string text;
  for (const auto& [name, value] : form)
    if (!value.empty()) text += concat(text.empty() ? "" : "&", percent_encoded(name), "=", percent_encoded(value));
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
