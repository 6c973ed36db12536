// What entries for programs and for URLs have in common.
#include "toolkit/config/entry.hpp"

#include <algorithm>
#include <cmath>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "toolkit/config/settings.hpp"

namespace parley::internal::config {
namespace {

std::optional<Duration> duration_setting(const Json& object, std::string_view path, Duration unit) {
  const Json value = nested_setting(object, path);
  if (value.is_null() || value == Json(0)) return std::nullopt;
  if (!value.is_number()) throw_wrong_kind(in_quotes(path), "a positive number", value);
  if (std::isnan(value.as_double()) || value.as_double() < 0)
    throw UsageError(in_quotes(path) + " must be a positive number");
  // People write a huge number for no limit, which must not overflow a clock.
  constexpr Duration longest = std::chrono::days(365);
  const double milliseconds = std::ceil(value.as_double() * static_cast<double>(unit.count()));
  return Duration(static_cast<Duration::rep>(std::min(milliseconds, static_cast<double>(longest.count()))));
}

}  // namespace

void read_timeouts(ServerConfig& server, const Document& document) {
  const TimeoutRule& rule = document.host->timeout;
  // Where the host is only a guess, "timeout": 60 may well mean seconds.
  const Duration minimum = document.host_is_guessed ? std::chrono::seconds(1) : rule.minimum;
  const auto set_for_calls = [&](std::optional<Duration> time) {
    if (!time) return;
    server.idle_timeout = time;
    if (!rule.reset_by_progress) server.timeout = time;
  };
  const auto set_for_connecting = [&](std::optional<Duration> time) {
    if (time) server.connect_timeout = time;
  };
  const auto read_in_host_unit = [&](const Json& object, std::string_view path) {
    if (rule.unit == Duration::zero() || path.empty()) return;
    // opencode's second format has one for each step.
    if (const Json steps = nested_setting(object, path); steps.is_object()) {
      set_for_connecting(duration_setting(steps, "startup", rule.unit));
      set_for_calls(duration_setting(steps, "execution", rule.unit));
    } else if (const auto time = duration_setting(object, path, rule.unit); time && *time >= minimum) {
      set_for_calls(time);
      if (rule.covers_connecting) set_for_connecting(time);
    }
  };
  // Each replaces those before it.
  read_in_host_unit(document.root, rule.default_key);
  read_in_host_unit(document.root, "mcp.timeout");
  read_in_host_unit(server.entry, "command.timeout");
  set_for_connecting(duration_setting(server.entry, "startup_timeout_ms", Duration(1)));
  set_for_connecting(duration_setting(server.entry, "startup_timeout_sec", std::chrono::seconds(1)));
  set_for_calls(duration_setting(server.entry, "tool_timeout_sec", std::chrono::seconds(1)));
  read_in_host_unit(server.entry, "timeout");
}

std::string kind_of(const Json& entry) {
  return plain_word(text_setting(entry, {"type", "transport", "transportType"}));
}

bool is_remote(const Json& entry) {
  const std::string kind = kind_of(entry);
  if (kind == "stdio" || kind == "local") return false;
  if (kind == "http" || kind == "streamablehttp" || kind == "sse" || kind == "remote") return true;
  if (!kind.empty()) throw UsageError(concat("its type ", in_quotes(kind), " is not stdio, http or sse"));
  const auto given = [](const Json& value) { return !value.is_null() && value != ""; };
  const bool has_url = given(setting(entry, {"httpUrl", "url", "serverUrl"}));
  if (has_url != given(setting(entry, {"command"}))) return has_url;
  if (has_url) throw UsageError(R"(it has both a "command" and a "url", and no "type" to choose between them)");
  if (entry.contains("settings"))
    throw UsageError(R"(only Zed can start a server that its extension provides: give it a "command" or a "url")");
  throw UsageError(R"(it has neither a "command" nor a "url")");
}

Headers read_pairs(const Json& map, Variables& variables) {
  Headers pairs;
  for (const auto& [name, value] : map.members()) {
    if (value.is_null()) continue;
    const std::string text = scalar_text(value, in_quotes(name));
    try {
      pairs.push_back({std::string(name), variables.expand_value(text)});
    } catch (const UsageError& fault) {
      throw UsageError(concat("in ", in_quotes(name), ", ", fault.what()));
    }
  }
  return pairs;
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  for (text = trim_space(text); !text.empty(); text = trim_space(text.substr(words.back().size())))
    words.emplace_back(text.begin(), std::ranges::find_if(text, is_space));
  return words;
}

}  // namespace parley::internal::config
