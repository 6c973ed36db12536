#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "parley/json.hpp"
#include "parley/user_input.hpp"

namespace parley::cli {

/// Valid UTF-8 in which control characters other than tabs and line ends, marks that reorder text, and what XML forbids
/// are written as `\uXXXX`. JSON text keeps its meaning.
std::string printable(std::string_view text);
/// The same on one line, cut with an ellipsis to fit `columns`.
std::string one_line(std::string_view text, std::size_t columns = std::string::npos);
/// The columns that printable text takes on a terminal.
std::size_t columns_of(std::string_view text);

/// The value as JSON, cut short for a message.
std::string brief(const Json& value);
/// "1 tool", "2 tools".
std::string counted(std::size_t count, std::string_view noun);
std::string lower_case(std::string_view text);

}  // namespace parley::cli
