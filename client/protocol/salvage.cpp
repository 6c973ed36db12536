#include "client/protocol/salvage.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "client/base/ascii.hpp"

namespace parley::internal {
namespace {

// Removes blanks and then `token` from the front, if it is there.
bool eat(std::string_view& text, std::string_view token) noexcept {
  const std::string_view rest(std::ranges::find_if_not(text, is_space), text.end());
  if (rest.starts_with(token)) text = rest.substr(token.size());
  return rest.starts_with(token);
}

bool opens_envelope(std::string_view text) noexcept {
  constexpr std::array<std::string_view, 6> keys{R"("jsonrpc")", R"("id")",     R"("result")",
                                                 R"("error")",   R"("method")", R"("params")"};
  return eat(text, "{") && std::ranges::any_of(keys, [&](std::string_view key) { return eat(text, key); });
}

std::optional<RequestId> eat_id(std::string_view& text) {
  RequestId id = 0;
  if (!eat(text, R"("id":)")) return std::nullopt;
  eat(text, "\"");
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  eat(text, "\"");
  // Digits at the very end may have been cut short.
  return error == std::errc() && !text.empty() ? std::optional(id) : std::nullopt;
}

std::string without_blanks(std::string_view text) {
  std::string compact(text);
  std::erase_if(compact, is_space);
  return compact;
}

}  // namespace

std::size_t search_for_message(std::string_view line) noexcept {
  std::string_view rest = line;
  eat(rest, "[");
  if (eat(rest, "{") && eat(rest, "\"")) return 0;
  for (std::size_t at = line.find('{'); at != std::string_view::npos; at = line.find('{', at + 1))
    if (opens_envelope(line.substr(at))) return at;
  return std::string_view::npos;
}

// An id counts only as the first or the last member of the envelope, because results have ids of their own inside.
Salvaged salvage(std::string_view head, std::string_view tail) {
  const std::string front = without_blanks(head);
  const std::string back = without_blanks(tail);
  Salvaged found;

  std::string_view rest = front;
  eat(rest, "{");
  eat(rest, R"("jsonrpc":"2.0",)");
  found.id = eat_id(rest);
  eat(rest, ",");
  eat(rest, R"("jsonrpc":"2.0",)");
  const bool has_version = (front + back).find(R"("jsonrpc")") != std::string::npos;
  found.is_reply = has_version && !eat(rest, R"("method")") && !eat(rest, R"("params")");

  if (const std::size_t last = back.rfind(R"(,"id":)"); !found.id && last != std::string::npos) {
    rest = std::string_view(back).substr(last + 1);
    const std::optional<RequestId> id = eat_id(rest);
    eat(rest, R"(,"jsonrpc":"2.0")");
    if (rest == "}") found.id = id;
  }
  return found;
}

}  // namespace parley::internal
