#pragma once

namespace parley::internal {

/// Where reading a string in place has got to, and what it met.
struct Unescaped {
  char* from;
  char* to;
  bool non_ascii = false;
  bool lone_surrogate = false;  ///< Read as U+FFFD.
};

/// Reads up to the closing quote, or a fault. At least 128 bytes must follow the text's final NUL.
Unescaped unescape_in_place(char* text) noexcept;

}  // namespace parley::internal
