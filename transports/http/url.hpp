#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace parley::internal {

/// An absolute http or https URL.
struct Url {
  std::string text;    ///< All of it but the fragment. It may hold secrets.
  std::string origin;  ///< Scheme, host and any unusual port, in lower case.
  std::string host;    ///< Without brackets.
  std::string path;
  std::string query;
  std::uint16_t port = 0;

  /// Reads a URL, which may be relative if there is a `base`.
  static std::optional<Url> parse(std::string_view text, const Url* base = nullptr);

  [[nodiscard]] bool secure() const noexcept { return origin.starts_with("https"); }
  /// Whether the host is loopback by its very name, with no lookup.
  [[nodiscard]] bool loopback() const;
  /// Without user, password and query, so that it is safe in a message.
  [[nodiscard]] std::string name() const { return origin + path; }
};

inline std::string_view without_final_slash(std::string_view text) noexcept {
  return text.substr(0, text.size() - (text.ends_with('/') ? 1 : 0));
}

}  // namespace parley::internal
