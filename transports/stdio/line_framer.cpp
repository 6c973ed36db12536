#include "transports/stdio/line_framer.hpp"

#include <algorithm>
#include <utility>

#include "client/base/tail.hpp"
#include "client/json/parse.hpp"
#include "client/protocol/salvage.hpp"

namespace parley::internal {
namespace {
// One that takes more than a single read from an ordinary pipe.
constexpr std::size_t large_line = 65536;
}  // namespace

void LineFramer::feed(std::string_view bytes) {
  for (std::size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    append(bytes.substr(0, end), true);
    end_line();
    bytes.remove_prefix(end + 1);
  }
  if (!bytes.empty()) append(bytes, false);
}

void LineFramer::finish() {
  if (!line_.empty()) end_line();
}

void LineFramer::append(std::string_view bytes, bool is_last) {
  const std::size_t size = line_.size() + bytes.size();
  if (oversized_head_.empty()) {
    excess_ = Excess::limit;
    try {
      if (size <= max_bytes_) {
        // Large messages tend to come in runs of one size.
        make_room(line_, size, is_last ? 0 : size > large_line ? last_large_size_ : size * 4);
        line_ += bytes;
        return;
      }
    } catch (const std::bad_alloc&) {
      excess_ = Excess::memory;
    }
    oversized_head_ = line_.substr(0, salvage_bytes).append(bytes.substr(0, salvage_bytes)).substr(0, salvage_bytes);
    receiver_.oversized(oversized_head_, "", excess_);
  }
  std::string tail(last_bytes(line_, salvage_bytes));
  append_to_tail(tail, bytes, salvage_bytes);
  line_.swap(tail);
}

void LineFramer::end_line() {
  std::string line = std::exchange(line_, {});
  if (!oversized_head_.empty()) {
    receiver_.oversized(std::exchange(oversized_head_, {}), std::move(line), excess_);
    return;
  }
  if (line.size() > large_line) last_large_size_ = line.size();
  if (line.ends_with('\r')) line.pop_back();
  receiver_.receive(std::move(line));
}

}  // namespace parley::internal
