#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "parley/json.hpp"

namespace parley::internal {

/// Writes JSON text. RapidJSON's writer moves a byte at a time, and leaves partial output at a NaN.
class JsonWriter {
 public:
  explicit JsonWriter(const DumpOptions& options = {}) noexcept : options_(options) {}

  void value(const Json& json);
  void string(std::string_view text);
  void integer(std::int64_t number);
  /// Writes an object's members in their own order, each followed by a comma.
  void members(const Json& object);
  /// Writes text as it is.
  void raw(std::string_view text) {
    std::memcpy(room(text.size()), text.data(), text.size());
    size_ += text.size();
  }
  /// Ends an object or array, in place of the last comma if there is one.
  void close(char bracket);

  /// False once something that JSON cannot hold was replaced: NaN, infinity or invalid UTF-8.
  [[nodiscard]] bool faithful() const noexcept { return faithful_; }
  /// Lasts until the next change.
  [[nodiscard]] std::string_view text() const noexcept { return {buffer_.data(), size_}; }
  std::string take() &&;
  /// Starts afresh, and keeps the buffer only if it is small.
  void clear() noexcept;

 private:
  [[gnu::always_inline]] char* room(std::size_t bytes) {
    if (size_ + bytes > buffer_.size()) grow(size_ + bytes);
    return buffer_.data() + size_;
  }
  void grow(std::size_t size);
  void any_string(std::string_view text);
  void scalar(const Json& json);
  void real(const Json& json);
  void sorted_members(const Json& object);
  void key(std::string_view name);
  void open(char bracket);
  void next_line();

  std::string buffer_;  ///< What lies past `size_` is scratch.
  std::size_t size_ = 0;
  DumpOptions options_;
  std::size_t depth_ = 0;
  bool faithful_ = true;
};

}  // namespace parley::internal
