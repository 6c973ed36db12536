// A server's text as C++ comments and literals, in which it can never become code.
#pragma once

#include <string>
#include <string_view>

namespace parley::internal::generate {

inline constexpr std::size_t line_width = 120;

/// Lines of `///`, wrapped, each after `indent`. Nothing for text that is blank.
std::string doc_comment(std::string_view text, std::string_view indent = {});

/// An expression that converts to a `std::string_view` of these bytes.
std::string string_literal(std::string_view text);

/// JSON as adjacent string literals, a line each, with `indent` in front of all but the first.
std::string json_literal(std::string_view json, std::string_view indent);

}  // namespace parley::internal::generate
