#include "transports/http/sse.hpp"
#include "client/protocol/salvage.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "client/base/tail.hpp"
#include "client/base/utf8.hpp"
#include "client/json/parse.hpp"
#include "transports/http/headers.hpp"

namespace parley::internal {
namespace {

// Longer than any field that SSE defines, with a byte order mark.
constexpr std::size_t longest_sse_name = 16;
// An id goes back in a header, and servers take no longer one.
constexpr std::size_t longest_sse_field = 8192;

void append_up_to(std::string& text, std::string_view more, std::size_t size) {
  text.append(more.substr(0, size - std::min(size, text.size())));
}

}  // namespace

void SseParser::restart(const SsePosition& position) {
  // Most responses are no stream, and leave it as it was.
  if (lines_ != 0 || !name_.empty() || part_ != Part::name) *this = SseParser(limit_);
  position_ = position;
  id_ = position.last_id;
}

void SseParser::feed(std::string_view bytes, std::vector<SseEvent>& events) {
  // The next of each line ending is remembered, so that a stream with only one kind is not searched again for the
  // other.
  std::size_t line_feed = bytes.find('\n');
  std::size_t carriage_return = bytes.find('\r');
  for (std::size_t at = 0; at < bytes.size();) {
    const std::size_t end = std::min(line_feed, carriage_return);
    const bool second_half = std::exchange(after_carriage_return_, false) && line_feed == at;
    take(bytes.substr(at, end - at), events);
    if (end == std::string_view::npos) return;
    if (!second_half) end_line(events);
    at = end + 1;
    after_carriage_return_ = end == carriage_return;
    std::size_t& next_of_its_kind = after_carriage_return_ ? carriage_return : line_feed;
    next_of_its_kind = bytes.find(bytes[end], at);
  }
}

void SseParser::take(std::string_view piece, std::vector<SseEvent>& events) {
  if (part_ == Part::name) {
    const std::size_t colon = piece.find(':');
    append_up_to(name_, piece.substr(0, colon), longest_sse_name);
    if (colon == std::string_view::npos) return;
    piece.remove_prefix(colon + 1);
    begin_value(events);
  }
  if (piece.empty()) return;
  if (std::exchange(part_, Part::value) == Part::space && piece.front() == ' ') piece.remove_prefix(1);
  if (in_data_) {
    append_data(piece, events);
  } else {
    append_up_to(value_, piece, longest_sse_field + 1);
  }
}

void SseParser::begin_value(std::vector<SseEvent>& events) {
  if (first_line_ && name_.starts_with(byte_order_mark)) name_.erase(0, byte_order_mark.size());
  part_ = Part::space;
  in_data_ = name_ == "data";
  if (in_data_ && std::exchange(has_data_, true)) append_data("\n", events);
}

void SseParser::append_data(std::string_view piece, std::vector<SseEvent>& events) {
  if (event_.oversized) {
    append_to_tail(event_.tail, piece, salvage_bytes);
    return;
  }
  if (piece.size() <= limit_ - event_.data.size()) {
    make_room(event_.data, event_.data.size() + piece.size());
    event_.data += piece;
    return;
  }
  std::string start = event_.data.substr(0, salvage_bytes);
  append_up_to(start, piece, salvage_bytes);
  events.push_back({.type = event_.type, .data = start, .oversized = true});
  append_to_tail(event_.tail, event_.data, salvage_bytes);
  append_to_tail(event_.tail, piece, salvage_bytes);
  event_.data.swap(start);
  event_.oversized = true;
}

void SseParser::end_line(std::vector<SseEvent>& events) {
  ++lines_;
  if (part_ == Part::name && name_.empty()) {
    end_event(events);
  } else if (part_ == Part::name) {
    begin_value(events);
  }
  if (name_ == "event") {
    event_.type = value_ == "message" ? "" : value_;
  } else if (name_ == "id" && value_.size() <= longest_sse_field && is_header_value(value_)) {
    id_ = value_;
  } else if (name_ == "retry") {
    std::uint32_t delay = 0;
    const char* const end = value_.data() + value_.size();
    const auto [stop, error] = std::from_chars(value_.data(), end, delay);
    if (error == std::errc() && stop == end) position_.retry.emplace(delay);
  }
  part_ = Part::name;
  first_line_ = false;
  name_.clear();
  value_.clear();
}

void SseParser::end_event(std::vector<SseEvent>& events) {
  position_.last_id = id_;
  if (!trim_space(event_.data).empty()) events.push_back(std::move(event_));
  event_ = {};
  has_data_ = false;
}

}  // namespace parley::internal
