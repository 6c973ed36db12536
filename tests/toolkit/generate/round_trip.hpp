#pragma once

#include "parley/proxy.hpp"
#include "parley/sampler.hpp"
#include "tests/support/check.hpp"

namespace parley::test {

template <class T>
Json through(const Json& value) {
  return to_json(from_json<T>(value));
}

/// Checks that seeded valid values come back unchanged, and returns how many there were.
inline std::size_t check_round_trips(const Json& schema, Json (*round_trip)(const Json&), std::size_t draws) {
  Sampler sampler(schema, {.seed = 13, .huge_length = 300, .huge_items = 20});
  std::size_t checked = 0;
  for (std::size_t draw = 0; draw < draws; ++draw) {
    const std::optional<Json> value = sampler.next();
    if (!value) continue;
    INFO(*value);
    Json back;
    CHECK_NOTHROW(back = round_trip(*value));
    CHECK(back == *value);
    if (back != *value) break;
    ++checked;
  }
  return checked;
}

/// The same for both schemas of a tool.
template <class Arguments, class Result>
void check_tool(const ProxyMethod& method, std::size_t draws) {
  const Json tool = Json::parse(method.definition);
  if (method.action != Action::call_tool) return;
  INFO(tool["name"]);
  CHECK(check_round_trips(Json(tool["inputSchema"]).set("type", "object"), through<Arguments>, draws) > 0);
  if constexpr (!std::same_as<Result, ToolResult> && !std::same_as<Result, PromptResult> &&
                !std::same_as<Result, ReadResult>)
    CHECK(check_round_trips(tool["outputSchema"], through<Result>, draws) > 0);
}

}  // namespace parley::test
