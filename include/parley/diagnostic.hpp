#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace parley {

/// Something wrong that Parley could get past without guessing.
enum class DiagnosticKind : std::uint8_t {
  noise,                    ///< Text that is not a message, such as a banner on stdout.
  invalid_text,             ///< Invalid UTF-8 or half a surrogate pair, read as U+FFFD.
  non_finite_number,        ///< A bare NaN or Infinity.
  malformed_message,        ///< A message that breaks JSON-RPC.
  malformed_field,          ///< A field or list entry of the wrong shape, which was set aside.
  duplicate_entry,          ///< A list named something twice.
  cursor_loop,              ///< A list's cursor came round again.
  declared_but_not_served,  ///< A method of a declared capability is unknown to the server.
  undeclared_notification,  ///< The server never declared that it would send this.
  undeclared_request,       ///< The server asked for something that this client never declared.
  invalid_tool,             ///< A tool's definition is unusable, so it was left out.
  unchecked_schema,         ///< A value could not be checked against a schema.
  transport,                ///< The transport recovered from a fault.
  handler_failed,           ///< One of the application's callbacks threw.
  callbacks_dropped,        ///< A callback fell too far behind.
};

/// The names of the kinds, in order.
constexpr std::array<std::string_view, 15> names(DiagnosticKind /*any*/) {
  return {"noise",
          "invalid_text",
          "non_finite_number",
          "malformed_message",
          "malformed_field",
          "duplicate_entry",
          "cursor_loop",
          "declared_but_not_served",
          "undeclared_notification",
          "undeclared_request",
          "invalid_tool",
          "unchecked_schema",
          "transport",
          "handler_failed",
          "callbacks_dropped"};
}

/// One tolerated fault. A plain value.
struct Diagnostic {
  DiagnosticKind kind = DiagnosticKind::noise;
  std::string message{};
  std::string server{};  ///< The `ClientOptions::name` of the client that got it.

  void fields(auto& field) {
    field("kind", kind);
    field("message", message);
  }
};

}  // namespace parley
