#pragma once

#include <string>
#include <vector>

#include "toolkit/run/plan.hpp"

// What the parts of the reader share. Each complaint is a `UsageError`.
namespace parley::internal::run {

/// The value as JSON, cut short for a message.
std::string brief(const Json& value);
/// An array as it is, and anything else as an array of one.
Json as_list(const Json& value);

/// Demands an object with no keys but these, and in format 2 the `newer` ones.
void allow_only(const Json& object, std::vector<std::string> keys, Format format = Format::two,
                const std::vector<std::string>& newer = {});
/// Complains if the object has this key and its value does not fit.
void must_be(const Json& object, std::string_view key, bool fits, std::string_view expected);

/// Runs `read`, putting `place` in front of its complaint.
auto within(const std::string& place, auto read) {
  try {
    return read();
  } catch (const UsageError& error) {
    throw UsageError(place + ": " + error.what());
  }
}

}  // namespace parley::internal::run
