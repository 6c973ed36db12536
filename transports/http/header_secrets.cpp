#include "transports/http/header_secrets.hpp"

#include "client/base/ascii.hpp"

namespace parley::internal {
namespace {

bool is_public_header(std::string_view name) {
  const std::string lower = lower_case(name);
  return lower.starts_with("accept") || lower.starts_with("content-") || lower.ends_with("-version") ||
         lower == "user-agent" || lower == "origin" || lower == "host" || lower == "cache-control";
}

}  // namespace

void add_parameter(const Secrets& secrets, std::string_view name, std::string_view value) {
  constexpr std::size_t shortest_key = 6;
  constexpr std::size_t longest_word = 11;
  const bool plain_word = value.size() <= longest_word && value.find_first_of("0123456789") == std::string_view::npos;
  secrets.add_setting(name, value);
  if (value.size() >= shortest_key && !plain_word) secrets.add_setting("key", value);
}

void add_headers(const Secrets& secrets, std::span<const Header> headers) {
  for (const auto& [name, value] : headers)
    if (!name.starts_with("Mcp-") && !is_public_header(name)) add_parameter(secrets, name, value);
}

}  // namespace parley::internal
