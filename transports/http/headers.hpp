#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/base/ascii.hpp"
#include "parley/transport.hpp"

namespace parley::internal {

/// Whether text has no line break or other control character, tabs aside.
bool is_header_value(std::string_view text) noexcept;
/// Throws `UsageError` for a header that cannot be sent as it is. The message never shows a value.
void check_headers(std::span<const Header> headers);

/// A request's headers, in one buffer that the next request uses again.
class RequestHeaders {
 public:
  void clear() noexcept;
  /// Does nothing if the name is there already, so add the most important first. The caller has checked both parts.
  void add(std::string_view name, std::string_view value);
  void add(std::span<const Header> headers);
  /// Keeps libcurl from adding this header by itself.
  void suppress(std::string_view name);

  [[nodiscard]] std::size_t size() const noexcept { return lines_.size(); }
  /// In libcurl's notation, ending with a NUL. It lasts until the next change.
  [[nodiscard]] char* line(std::size_t index) noexcept { return text_.data() + lines_[index].start; }

 private:
  struct Line {
    std::size_t start;
    std::size_t name_size;
  };
  bool begin_line(std::string_view name);

  std::string text_;
  std::vector<Line> lines_;
};

/// The status of a response, and those of its headers that matter here.
struct ResponseHead {
  int status = 0;
  bool complete = false;
  bool event_stream = false;
  std::size_t content_length = 0;
  std::string session_id{};
  std::string challenges{};  ///< Every `WWW-Authenticate` line, joined by commas.
  std::string dpop_nonce{};
  std::string location{};
  std::vector<std::string> cookies{};                ///< Each `Set-Cookie` line.
  std::optional<std::chrono::seconds> keep_alive{};  ///< How long the server keeps an idle connection.

  /// Takes in one line. A status line starts afresh, and the empty line of a final response completes it.
  void read_line(std::string_view line);
  [[nodiscard]] bool ok() const noexcept { return status / 100 == 2; }
};

}  // namespace parley::internal
