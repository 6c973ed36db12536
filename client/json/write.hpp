#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "parley/json.hpp"

namespace parley::internal {

/// Appends JSON text to a string. RapidJSON's writer moves a byte at a time, and leaves partial output at a NaN.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out, const DumpOptions& options = {}) noexcept : out_(out), options_(options) {}

  void value(const Json& json);
  void string(std::string_view text);
  void integer(std::int64_t number);

  /// False once something that JSON cannot hold was replaced: NaN, infinity or invalid UTF-8.
  [[nodiscard]] bool faithful() const noexcept { return faithful_; }

 private:
  void number(const Json& json);
  void array(const Json& json);
  void object(const Json& json);
  void member(const Json::Member& member, bool first);
  void next_line(bool after_comma);

  std::string& out_;
  DumpOptions options_;
  std::size_t depth_ = 0;
  bool faithful_ = true;
};

}  // namespace parley::internal
