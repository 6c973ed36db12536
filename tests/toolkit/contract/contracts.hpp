#pragma once

#include <algorithm>
#include <string>

#include "parley/diff.hpp"
#include "tests/support/check.hpp"

namespace parley::test {

/// JSON with ' for ", so that tables of it stay readable.
inline Json loose(std::string text) {
  std::ranges::replace(text, '\'', '"');
  return Json::parse(text);
}

inline Snapshot taking(const Json& schema) { return {.tools = {{.name = "t", .input_schema = schema}}}; }
inline Snapshot returning(const Json& schema) { return {.tools = {{.name = "t", .output_schema = schema}}}; }

/// "none", or the class of the worst change.
inline std::string worst(const Diff& found) {
  return found.changes.empty() ? "none" : from_json<std::string>(to_json(found.changes.front().impact));
}

}  // namespace parley::test
