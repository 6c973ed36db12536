#include "toolkit/run/captures.hpp"

#include <algorithm>
#include <charconv>

#include "client/base/text.hpp"
#include "toolkit/run/form.hpp"
#include "toolkit/run/matching.hpp"
#include "toolkit/run/regex.hpp"

namespace parley::internal::run {
namespace {

bool is_variable_name(std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
  const auto may_follow = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '-'; };
  return !name.empty() && is_letter(name.front()) && std::ranges::all_of(name, may_follow);
}

Capture read_capture(std::string_view name, const Json& source) {
  if (!is_variable_name(name)) throw UsageError("a name has letters, digits, _ and -, and starts with a letter or _");
  if (name == repeat_variable) throw UsageError("that variable is built in");
  const Json parts = source.is_object() ? source : Json{{"from", source}};
  allow_only(parts, {"from", "matches"});
  if (parts.empty()) throw UsageError(R"(it needs "from" or "matches")");
  Capture capture{std::string(name)};
  if (const Json* from = parts.find("from")) {
    if (!from->string_or("").starts_with('/'))
      throw UsageError(brief(*from) + R"( is not a JSON Pointer such as "/structuredContent/id")");
    capture.pointer = from->as_string();
  }
  if (const Json* pattern = parts.find("matches")) {
    check_regex(*pattern);
    capture.pattern = pattern->as_string();
  }
  return capture;
}

/// The member or item that one step of a pointer names: https://www.rfc-editor.org/rfc/rfc6901#section-4
const Json* child_of(const Json& parent, std::string_view token) {
  for (const auto& [key, value] : parent.members())
    if (pointer_to("", key).substr(1) == token) return &value;
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), index);
  const bool is_index = error == std::errc() && end == token.data() + token.size();
  return parent.is_array() && is_index && index < parent.size() ? &parent[index] : nullptr;
}

Json value_at(Json value, std::string_view pointer) {
  for (std::size_t start = 0; start < pointer.size();) {
    const std::string place = start == 0 ? "the result" : std::string(pointer.substr(0, start));
    // Many tools return their data as JSON in a text block.
    if (value.is_string()) value = within(place + " is text", [&] { return Json::parse(value.as_string()); });
    const std::size_t end = std::min(pointer.find('/', start + 1), pointer.size());
    const Json* child = child_of(value, pointer.substr(start + 1, end - start - 1));
    if (child == nullptr)
      throw UsageError(concat(pointer.substr(0, end), " is missing; ", place, " is ", brief(value)));
    value = *child;
    start = end;
  }
  return value;
}

}  // namespace

std::vector<Capture> read_captures(const Json& captures) {
  std::vector<Capture> all;
  for (const auto& member : captures.members())
    all.push_back(within("capture " + brief(member.key), [&] { return read_capture(member.key, member.value); }));
  return all;
}

Json captured_value(const Capture& capture, const Response& response, const Variables& variables) {
  Json value = response.error ? (*response.error)["message"] : Json(response.text);
  if (capture.pointer) value = value_at(response.error.value_or(response.result), variables.text(*capture.pointer));
  if (!capture.pattern) return value;
  if (auto found = Regex(variables.pattern(*capture.pattern)).find(as_text(value))) return std::move(*found);
  throw UsageError(concat(brief(value), " does not match ", brief(*capture.pattern)));
}

}  // namespace parley::internal::run
