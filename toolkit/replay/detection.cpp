#include "toolkit/replay/detection.hpp"

#include <algorithm>

#include "client/base/credentials.hpp"
#include "client/base/json_rewrite.hpp"
#include "client/json/parse.hpp"

namespace parley::internal {
namespace {

/// A shorter value is masked where it stands, but elsewhere it would match innocent text.
constexpr std::size_t shortest_echo = 8;
/// "Bearer" also starts sentences, whose next word is shorter than this.
constexpr std::size_t shortest_bearer_token = 16;

std::string with_bearer_tokens_masked(std::string_view text, const Secrets& found) {
  constexpr std::string_view scheme = "Bearer ";
  // https://www.rfc-editor.org/rfc/rfc6750#section-2.1
  constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~+/=";
  std::string masked;
  for (std::size_t at = text.find(scheme); at != std::string_view::npos; at = text.find(scheme)) {
    const std::string_view rest = text.substr(at + scheme.size());
    const std::string_view token = rest.substr(0, rest.find_first_not_of(alphabet));
    const bool is_token = token.size() >= shortest_bearer_token;
    if (is_token) found.add(token);
    masked.append(text.substr(0, at)).append(is_token ? redaction_mark : scheme);
    text = rest.substr(is_token ? token.size() : 0);
  }
  return masked.append(text);
}

Json with_credentials_masked(const Json& message, const Secrets& found) {
  return rewritten(message, [&](std::string_view key, const Json& value) -> std::optional<Json> {
    const std::string_view text = value.string_or({});
    if (text.empty()) return std::nullopt;
    // Tools often return JSON as text. It keeps its own layout, so what it holds is only learnt here.
    if (text.starts_with('{')) with_credentials_masked(parse_first(std::string(text), {}).value, found);
    std::string masked = with_bearer_tokens_masked(text, found);
    if (!names_a_credential(key)) return masked == text ? std::nullopt : std::optional<Json>(std::move(masked));
    if (text.size() >= shortest_echo) found.add(text);
    return Json(redaction_mark);
  });
}

}  // namespace

Json without_detected_secrets(const Json& message, const Secrets& found) {
  return found.redact_json(with_credentials_masked(message, found));
}

}  // namespace parley::internal
