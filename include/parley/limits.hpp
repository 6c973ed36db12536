#pragma once

#include <cstddef>

namespace parley {

/// Bounds on what one connection can be made to hold or do. Passing one gives a `LimitError` that names it.
struct Limits {
  static constexpr std::size_t mebibyte = std::size_t{1} << 20;

  std::size_t message_bytes = 128 * mebibyte;     ///< One message, in either direction.
  std::size_t depth = 512;                        ///< Nesting in a message.
  std::size_t values = std::size_t{1} << 24U;     ///< Values and keys in a message, of about 24 bytes each.
  std::size_t pages = 10'000;                     ///< Pages of one list.
  std::size_t list_bytes = 256 * mebibyte;        ///< Memory for the pages of one list, or the entries of one result.
  std::size_t input_rounds = 10;                  ///< Times that one call may be asked for more input.
  std::size_t calls = 100'000;                    ///< Calls in flight.
  std::size_t server_requests = 1024;             ///< Requests from the server that handlers work on at once.
  std::size_t send_queue_bytes = 256 * mebibyte;  ///< Messages that the server has not read yet.
  std::size_t callback_queue_bytes = 64 * mebibyte;  ///< Events waiting for a slow callback.
  std::size_t cache_bytes = 16 * mebibyte;           ///< Cached results. The least recently used go first.
  std::size_t receive_queue_bytes = 256 * mebibyte;  ///< What a transport's own thread has handed over, still unread.
};

}  // namespace parley
