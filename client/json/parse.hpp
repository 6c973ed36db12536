#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "parley/json.hpp"

namespace parley::internal {

/// Spare capacity that lets the parser adopt a string without moving it.
inline constexpr std::size_t parse_padding = 128;

/// Gives a message that is still arriving room for `size` bytes, or for `expected` if that is more.
void make_room(std::string& message, std::size_t size, std::size_t expected = 0);

/// The first JSON value in some text, and what it took to read it.
struct Parsed {
  Json value = nullptr;
  std::string_view error{};                   ///< Static text. Empty on success.
  std::size_t offset = 0;                     ///< Where the error is, or where `rest` starts.
  std::string rest{};                         ///< What follows the value and its white space.
  std::optional<std::string> repeated_key{};  ///< The one that `unique_keys` refused.
  bool too_deep = false;
  bool too_many = false;
  bool too_large = false;       ///< For the memory that could be had.
  bool invalid_utf8 = false;    ///< Read as U+FFFD.
  bool lone_surrogate = false;  ///< Read as U+FFFD.
  bool non_finite = false;      ///< Read as NaN or infinity.
};

/// Reads in place, tolerating what `Parsed` has flags for.
Parsed parse_first(std::string&& text, const ParseOptions& options) noexcept;

}  // namespace parley::internal
