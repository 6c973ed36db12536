#include "toolkit/replay/redactor.hpp"

#include <algorithm>

#include "client/base/ascii.hpp"

namespace parley::internal {
namespace {

bool names_a_credential(std::string_view name) {
  std::string letters;
  for (const char c : name)
    if (const char lower = lower_ascii(c); lower >= 'a' && lower <= 'z') letters += lower;
  const auto ends_with_any = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return letters.ends_with(ending); });
  };
  return ends_with_any({"token", "secret", "password", "passwd", "passphrase", "apikey", "accesskey", "secretkey",
                        "privatekey", "authorization", "cookie", "credential", "credentials"}) &&
         !ends_with_any({"progresstoken", "pagetoken", "nexttoken", "continuationtoken"});
}

/// Replaces each `start`, with as much after it as `length_at` says, unless that is zero.
std::string with_marks(std::string text, std::string_view start, auto length_at) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, std::max(done, at + 1))) {
    const std::size_t length = length_at(std::string_view(text).substr(at));
    if (length == 0) continue;
    result.append(text, done, at - done).append(redaction_mark);
    done = at + length;
  }
  return done == 0 ? text : result.append(text, done);
}

}  // namespace

Redactor::Redactor(const RecordOptions& options) : detect_(options.detect_secrets) {
  for (const std::string& secret : options.secrets) {
    if (secret.empty()) continue;
    given_.push_back(secret);
    // Tools often return JSON as text, where the secret is escaped.
    if (const std::string quoted = Json(secret).dump(); quoted.size() != secret.size() + 2)
      given_.push_back(quoted.substr(1, quoted.size() - 2));
  }
  // One secret may hold another.
  std::ranges::sort(given_, std::greater(), &std::string::size);
}

bool Redactor::learn(std::string_view name, std::string_view value) {
  constexpr std::size_t shortest = 8;  // Anything shorter would also match innocent text.
  constexpr std::size_t most = 64;
  if (!detect_ || !names_a_credential(name)) return false;
  if (value.size() >= shortest && std::ranges::find(learnt_, value) == learnt_.end()) learnt_.emplace_back(value);
  if (learnt_.size() > most) learnt_.pop_front();
  return true;
}

Json Redactor::redact(const Json& value) {
  learn_all(value);
  return cleaned(value);
}

void Redactor::learn_all(const Json& value) {
  for (const Json& item : value) learn_all(item);
  for (const auto& [key, member] : value.members())
    if (!member.is_string() || !learn(key, member.as_string())) learn_all(member);
}

Json Redactor::cleaned(const Json& value) const {
  if (value.is_string()) return cleaned_text(std::string(value.as_string()));
  if (value.empty()) return value;
  Json result = value.is_array() ? Json::array() : Json();
  for (const Json& item : value) result.push_back(cleaned(item));
  for (const auto& [key, member] : value.members()) {
    const bool secret = detect_ && !member.string_or({}).empty() && names_a_credential(key);
    result.set(cleaned_text(std::string(key)), secret ? Json(redaction_mark) : cleaned(member));
  }
  return result;
}

std::string Redactor::cleaned_text(std::string text) const {
  const auto hide = [&](const std::string& secret) {
    text = with_marks(std::move(text), secret, [&](std::string_view /*rest*/) { return secret.size(); });
  };
  std::ranges::for_each(given_, hide);
  std::ranges::for_each(learnt_, hide);
  if (!detect_) return text;
  constexpr std::string_view scheme = "Bearer ";
  return with_marks(std::move(text), scheme, [&](std::string_view rest) {
    constexpr std::string_view token = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~+/=";
    constexpr std::size_t shortest = 16;
    const std::size_t end = std::min(rest.find_first_not_of(token, scheme.size()), rest.size());
    return end >= scheme.size() + shortest ? end : 0;
  });
}

}  // namespace parley::internal
