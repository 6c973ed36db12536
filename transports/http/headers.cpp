#include "transports/http/headers.hpp"

#include <algorithm>
#include <charconv>

#include "client/base/text.hpp"

namespace parley::internal {
namespace {

void read_leading_number(std::string_view text, auto& number) noexcept {
  std::from_chars(text.data(), text.data() + text.size(), number);
}

std::optional<std::chrono::seconds> keep_alive_timeout(std::string_view parameters) {
  constexpr std::string_view name = "timeout=";
  const std::size_t at = lower_case(parameters).find(name);
  if (at == std::string::npos) return std::nullopt;
  std::uint32_t seconds = 0;
  read_leading_number(parameters.substr(at + name.size()), seconds);
  if (seconds == 0) return std::nullopt;
  return std::chrono::seconds(seconds);
}

}  // namespace

bool is_header_value(std::string_view text) noexcept {
  return std::ranges::none_of(text, [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 0x7F; });
}

void check_headers(std::span<const Header> headers) {
  for (const auto& [name, value] : headers) {
    // Only the start is shown, because a whole "Name: secret" may have been given as the name.
    const auto bad = std::ranges::find_if_not(name, is_token_character);
    if (name.empty()) throw UsageError("a header has no name");
    if (bad != name.end())
      throw UsageError(concat("the header name that starts ", in_quotes(std::string(name.begin(), bad + 1)),
                              " has a character that HTTP does not allow"));
    if (!is_header_value(value))
      throw UsageError(concat("the value of header ", name, " has a line break or another control character"));
    if (equal_ignoring_case(name, "Content-Length") || equal_ignoring_case(name, "Transfer-Encoding"))
      throw UsageError(concat("header ", name, " frames the request, so it cannot be set"));
  }
}

void RequestHeaders::clear() noexcept {
  text_.clear();
  lines_.clear();
}

bool RequestHeaders::begin_line(std::string_view name) {
  for (const auto& [start, name_size] : lines_)
    if (name_size == name.size() && equal_ignoring_case({text_.data() + start, name_size}, name)) return false;
  lines_.push_back({text_.size(), name.size()});
  text_ += name;
  return true;
}

void RequestHeaders::add(std::string_view name, std::string_view value) {
  if (!begin_line(name)) return;
  value = trim_space(value);
  text_ += value.empty() ? ';' : ':';
  if (!value.empty()) text_ += ' ';
  text_.append(value).push_back('\0');
}

void RequestHeaders::add(std::span<const Header> headers) {
  for (const auto& [name, value] : headers) add(name, value);
}

void RequestHeaders::suppress(std::string_view name) {
  if (begin_line(name)) text_.append(":").push_back('\0');
}

void ResponseHead::read_line(std::string_view line) {
  if (complete) return;
  if (line.starts_with("HTTP/")) {
    if (status != 0) *this = {};
    read_leading_number(line.substr(line.find(' ') + 1), status);
    return;
  }
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) {
    complete = status >= 200 && trim_space(line).empty();
    return;
  }
  const auto named = [name = line.substr(0, colon)](std::string_view one) { return equal_ignoring_case(name, one); };
  const std::string_view value = trim_space(line.substr(colon + 1));
  if (named("Content-Type")) {
    event_stream = equal_ignoring_case(trim_space(value.substr(0, value.find(';'))), "text/event-stream");
  } else if (named("Content-Length")) {
    read_leading_number(value, content_length);
  } else if (named("Mcp-Session-Id") && is_header_value(value)) {
    session_id = value;
  } else if (named("WWW-Authenticate")) {
    challenges.append(challenges.empty() ? "" : ", ").append(value);
  } else if (named("DPoP-Nonce")) {
    dpop_nonce = value;
  } else if (named("Location")) {
    location = value;
  } else if (named("Set-Cookie")) {
    cookies.emplace_back(value);
  } else if (named("Keep-Alive")) {
    keep_alive = keep_alive_timeout(value);
  }
}

}  // namespace parley::internal
