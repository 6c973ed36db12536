#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a credential looks like, and how a server may spell one that it echoes.
namespace parley::internal {

inline constexpr std::string_view redaction_mark = "[redacted]";

/// Whether a name such as "apiKey" or "client_secret" is a credential's wherever it stands, even in a tool's data.
bool names_a_credential(std::string_view name);

/// Whether a value is so short or so common that hiding it would hide innocent text.
bool is_too_common_to_hide(std::string_view value);

/// The credentials in the value of a variable, flag or header.
std::vector<std::string> credentials_in(std::string_view name, std::string_view value);

/// The secret itself, and what it becomes in JSON, a URL, HTML and base64.
std::vector<std::string> spellings_of(std::string_view secret);

/// Whether a value is one word that a machine made up, as keys are: it has a long run of letters and digits, mixed.
inline bool looks_random(std::string_view value) {
  constexpr std::size_t shortest_run = 16;  // Longer than the words and versions in a package's name.
  constexpr std::string_view digits = "0123456789";
  constexpr std::string_view separators = "-_.=~+";
  if (value.find_first_of(" /\\:@,\"") != std::string_view::npos) return false;
  for (std::size_t at = 0; at < value.size();) {
    const std::string_view run = value.substr(at, value.find_first_of(separators, at) - at);
    const bool mixed = run.find_first_of(digits) != run.npos && run.find_first_not_of(digits) != run.npos;
    if (mixed && run.size() >= shortest_run) return true;
    at += run.size() + 1;
  }
  return false;
}

}  // namespace parley::internal
