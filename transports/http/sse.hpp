#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace parley::internal {

/// One server-sent event that has data.
struct SseEvent {
  std::string type{};  ///< Empty for the default, `message`.
  std::string data{};  ///< Only its start, when it is oversized.
  bool oversized = false;
  std::string tail{};  ///< The end of oversized data. Such an event comes twice: at once without this, then with it.
  friend bool operator==(const SseEvent&, const SseEvent&) = default;
};

/// Where a stream had got to, and when its server wants to be asked for more.
struct SsePosition {
  std::string last_id{};
  std::optional<std::chrono::milliseconds> retry{};
};

/// Reads an event stream in pieces of any size, copying each byte once. It holds at most `limit` bytes of an event.
class SseParser {
 public:
  explicit SseParser(std::size_t limit) : limit_(limit) {}

  /// Gets ready for a stream that goes on from this position.
  void restart(const SsePosition& position);
  /// Appends the events that these bytes complete.
  void feed(std::string_view bytes, std::vector<SseEvent>& events);
  [[nodiscard]] const SsePosition& position() const noexcept { return position_; }

  /// How many lines it has read, which is a measure of the work done.
  [[nodiscard]] std::size_t lines() const noexcept { return lines_; }

 private:
  enum class Part : std::uint8_t { name, space, value };

  void take(std::string_view piece, std::vector<SseEvent>& events);
  void begin_value(std::vector<SseEvent>& events);
  void append_data(std::string_view piece, std::vector<SseEvent>& events);
  void end_line(std::vector<SseEvent>& events);
  void end_event(std::vector<SseEvent>& events);

  std::size_t limit_;
  std::size_t lines_ = 0;
  Part part_ = Part::name;
  bool first_line_ = true;
  bool after_carriage_return_ = false;
  bool in_data_ = false;
  bool has_data_ = false;
  std::string name_;
  std::string value_;
  std::string id_;
  SseEvent event_;
  SsePosition position_;
};

}  // namespace parley::internal
