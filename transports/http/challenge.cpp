#include "transports/http/challenge.hpp"

#include <algorithm>

#include "transports/http/headers.hpp"

namespace parley::internal {
namespace {

std::string_view take_while(std::string_view& text, auto belongs) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, belongs));
  text.remove_prefix(taken.size());
  return taken;
}

std::string take_parameter_value(std::string_view& text) {
  // Servers leave URLs and scopes unquoted, although those are not tokens.
  if (!text.starts_with('"')) return std::string(take_while(text, [](char one) { return one != ',' && one != ' '; }));
  std::string value;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    value += text[at];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return value;
}

std::string* challenge_parameter(Challenge& challenge, std::string_view name) {
  if (name == "error") return &challenge.error;
  if (name == "error_description") return &challenge.description;
  if (name == "scope") return &challenge.scope;
  return name == "resource_metadata" ? &challenge.resource_metadata : nullptr;
}

}  // namespace

Challenge parse_challenge(std::string_view header) {
  Challenge challenge;
  bool wanted = false;
  while (!header.empty()) {
    take_while(header, [](char one) { return !is_token_character(one); });
    const std::string word = lower_case(take_while(header, is_token_character));
    header = trim_space(header);
    if (header.starts_with('=')) {
      header = trim_space(header.substr(1));
      std::string value = take_parameter_value(header);
      std::string* const parameter = wanted ? challenge_parameter(challenge, word) : nullptr;
      if (parameter != nullptr && parameter->empty()) *parameter = std::move(value);
    } else {
      wanted = word == "bearer" || word == "dpop";
      if (wanted) (word == "bearer" ? challenge.bearer : challenge.dpop) = true;
    }
  }
  return challenge;
}

}  // namespace parley::internal
