#include "client/base/credentials.hpp"

#include <algorithm>
#include <array>

#include "client/base/ascii.hpp"
#include "client/base/percent.hpp"
#include "client/base/text.hpp"
#include "parley/content.hpp"
#include "parley/error.hpp"
#include "parley/paths.hpp"

namespace parley::internal {
namespace {

using Found = std::vector<std::string>;
using Words = std::initializer_list<std::string_view>;

/// A guess from a name is weaker than the user's word, so it needs a longer value.
constexpr std::size_t shortest_guess = 6;

std::string letters_of(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char letter) { return letter < 'a' || letter > 'z'; });
  return letters;
}

bool ends_with_any(std::string_view text, Words endings) {
  const auto ends_with = [&](std::string_view ending) {
    return text.back() == ending.back() && text.ends_with(ending);
  };
  return !text.empty() && std::ranges::any_of(endings, ends_with);
}

/// Settings go by more names than data does: "key" in a tool's arguments is seldom a secret, and `OPENAI_KEY` is.
bool names_a_secret_setting(std::string_view name) {
  const std::string lower = lower_case(name);
  if (lower == "pwd") return false;  // The shell's working folder.
  const auto separates = [](char letter) { return letter == '-' || letter == '_' || letter == '.'; };
  for (std::string_view rest = lower;;) {
    const std::string_view word(rest.begin(), std::ranges::find_if(rest, separates));
    if (is_among(word, {"secret", "password", "token", "apikey"})) return true;
    if (word.size() == rest.size())
      return names_a_credential(name) ||
             is_among(word, {"key", "keys", "pass", "pwd", "pat", "auth", "bearer", "jwt", "sig", "signature"});
    rest.remove_prefix(word.size() + 1);
  }
}

/// Whether a setting tells of a credential without being one, as `TOKEN_FILE` and `SECRET_NAME` do.
bool only_locates_a_secret(std::string_view name, std::string_view value) {
  if (ends_with_any(letters_of(name), {"file", "path", "dir", "url", "uri", "endpoint", "name", "type", "limit"}))
    return true;
  std::error_code ignored;
  const std::filesystem::path path = path_from_utf8(value);
  return path.is_absolute() && std::filesystem::exists(path, ignored);
}

void find_user_and_password(std::string_view userinfo, Found& found) {
  const std::size_t colon = userinfo.find(':');
  const std::string_view user = userinfo.substr(0, colon);
  const std::string_view password = colon == userinfo.npos ? "" : userinfo.substr(colon + 1);
  // Services that have no password take their key as the user.
  if (password.empty() || looks_random(user)) found.emplace_back(user);
  found.emplace_back(password);
  found.push_back(encode_base64(concat(percent_decoded(user), ":", percent_decoded(password))));
}

/// A value that is a credential, perhaps after an HTTP scheme, or a list of cookies.
void find_in_credential(std::string_view value, Found& found) {
  value = trim_space(value);
  const std::string scheme = lower_case(value.substr(0, value.find(' ') + 1));
  if (scheme == "bearer " || scheme == "basic " || scheme == "token " || scheme == "dpop " || scheme == "apikey ")
    value = trim_space(value.substr(scheme.size()));
  found.emplace_back(value);
  for (const std::string_view part : split(value, ";,"))
    found.emplace_back(trim_space(part.substr(part.find('=') + 1)));
  if (scheme != "basic ") return;
  try {
    const Bytes bytes = decode_base64(value);
    find_user_and_password({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, found);
  } catch (const ValidationError&) {  // NOLINT(bugprone-empty-catch): it is hidden as it stands.
  }
}

void find_in_urls(std::string_view text, Found& found) {
  for (std::size_t at = text.find("://"); at != text.npos; at = text.find("://", at)) {
    at += 3;
    const std::string_view authority = text.substr(at, text.find_first_of("/?# \"", at) - at);
    if (const std::size_t end = authority.rfind('@'); end != text.npos)
      find_user_and_password(authority.substr(0, end), found);
  }
}

/// `name=value` and `name: value`, as in a query, a header, a connection string or JSON.
void find_in_pairs(std::string_view text, Found& found) {
  constexpr std::string_view padding = " \"'";
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '=' && text[at] != ':') continue;
    std::string_view name = text.substr(0, at);
    name = name.substr(0, name.find_last_not_of(padding) + 1);
    name.remove_prefix(name.find_last_of(" \"'=:?&;,{/") + 1);
    const std::size_t from = text.find_first_not_of(padding, at + 1);
    if (from == text.npos || !names_a_secret_setting(name)) continue;
    const std::string_view value = text.substr(from, text.find_first_of("\"'&;\n", from) - from);
    if (only_locates_a_secret(name, value)) continue;
    find_in_credential(value, found);
    // In a shell's command line the value ends at a space.
    if (text[at] == '=') found.emplace_back(value.substr(0, value.find(' ')));
    at = from + value.size() - 1;
    if (value.empty()) at = from;
  }
}

std::string with_replacements(std::string_view text, std::string_view characters, Words replacements) {
  std::string replaced;
  for (const char character : text) {
    if (const std::size_t index = characters.find(character); index != characters.npos) {
      replaced += std::data(replacements)[index];
    } else {
      replaced += character;
    }
  }
  return replaced;
}

std::string json_escaped(std::string_view text) {
  const std::string quoted = Json(text).dump();
  return quoted.substr(1, quoted.size() - 2);
}

/// The part of a longer base64 text that the secret alone decides, when `offset` bytes of its group of three precede
/// it.
std::string inside_base64(std::string_view secret, std::size_t offset) {
  const std::string encoded = encode_base64(concat(std::string(offset, '\0'), secret));
  const std::size_t first = (offset * 8 + 5) / 6;
  return encoded.substr(first, (offset + secret.size()) * 8 / 6 - first);
}

}  // namespace

bool names_a_credential(std::string_view name) {
  const std::string letters = letters_of(name);
  return ends_with_any(letters, {"token", "secret", "password", "passwd", "passphrase", "apikey", "accesskey",
                                 "secretkey", "privatekey", "authorization", "cookie", "credential", "credentials"}) &&
         !ends_with_any(letters, {"progresstoken", "pagetoken", "nexttoken", "continuationtoken"});
}

bool is_too_common_to_hide(std::string_view value) {
  constexpr std::size_t shortest = 4;  // A PIN.
  constexpr auto common = std::to_array<std::string_view>(
      {"true",   "false",    "null",     "none",      "test",     "token",     "secret", "password",   "bearer",
       "basic",  "default",  "enabled",  "disabled",  "required", "undefined", "admin",  "root",       "user",
       "client", "postgres", "redacted", "localhost", "example",  "expired",   "server", "[redacted]", "invalid"});
  return value.size() < shortest ||
         std::ranges::any_of(common, [&](std::string_view word) { return equal_ignoring_case(value, word); });
}

std::vector<std::string> credentials_in(std::string_view name, std::string_view value) {
  Found found;
  if (names_a_secret_setting(name) && !only_locates_a_secret(name, value)) find_in_credential(value, found);
  find_in_urls(value, found);
  find_in_pairs(value, found);
  for (std::size_t index = 0, count = found.size(); index < count; ++index)
    if (std::string decoded = percent_decoded(found[index]); decoded != found[index])
      found.push_back(std::move(decoded));
  std::erase_if(found, [](const std::string& secret) { return secret.size() < shortest_guess; });
  return found;
}

std::vector<std::string> spellings_of(std::string_view secret) {
  const std::string json = json_escaped(secret);
  const std::string url = percent_encoded(secret);
  Found spellings{std::string(secret),
                  json,
                  json_escaped(json),                                                 // JSON as a tool's text.
                  with_replacements(json, "/", {"\\/"}),                              // PHP.
                  with_replacements(json, "&<>", {"\\u0026", "\\u003c", "\\u003e"}),  // Go.
                  url,
                  percent_encoded(secret, "-._~!*'()"),                              // JavaScript.
                  percent_encoded(secret, "-._~/"),                                  // Python.
                  with_replacements(percent_encoded(secret, "-._* "), " ", {"+"})};  // A form.
  // A key that breaks a schema is named in a JSON Pointer.
  spellings.push_back(pointer_to("", secret).substr(1));
  spellings.push_back(json_escaped(spellings.back()));
  spellings.push_back(pointer_to("", json).substr(1));
  for (const std::string_view apostrophe : {"'", "&#39;", "&#x27;"})
    spellings.push_back(with_replacements(secret, "&<>\"'", {"&amp;", "&lt;", "&gt;", "&quot;", apostrophe}));
  // A short piece of base64 would turn up by chance in a large image.
  if (secret.size() >= shortest_guess) {
    spellings.push_back(encode_base64(secret));
    for (std::size_t offset = 0; offset < 3; ++offset) spellings.push_back(inside_base64(secret, offset));
  }
  // Logs put a prefix before each line of a PEM key, and messages join the lines.
  constexpr std::size_t shortest_line = 16;
  for (const std::string_view line : split(secret, "\r\n"))
    if (line.size() >= shortest_line && !line.starts_with("-----")) spellings.emplace_back(line);
  std::ranges::sort(spellings);
  spellings.erase(std::unique(spellings.begin(), spellings.end()), spellings.end());
  return spellings;
}

}  // namespace parley::internal
