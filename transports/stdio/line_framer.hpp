#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "parley/transport.hpp"

namespace parley::internal {

/// Cuts a stream of bytes into lines, and hands each to a receiver. It looks at each byte once, and holds no memory
/// between messages.
class LineFramer {
 public:
  LineFramer(Receiver& receiver, std::size_t max_bytes) noexcept : receiver_(receiver), max_bytes_(max_bytes) {}

  void feed(std::string_view bytes);
  /// The stream has ended, perhaps without a last line break.
  void finish();

 private:
  void append(std::string_view bytes, bool is_last);
  void end_line();

  Receiver& receiver_;
  std::size_t max_bytes_;
  std::string line_;            ///< Only its end, once it is too long.
  std::string oversized_head_;  ///< Set while the rest of a line that is too long goes by.
  Excess excess_ = Excess::limit;
  std::size_t last_large_size_ = 0;
};

}  // namespace parley::internal
