#pragma once

#include <span>
#include <string>

#include "parley/user_input.hpp"

// From typed words to values. Each throws `UsageError`.
namespace parley::cli {

/// The text as a value of the type that `schema`, a part of `root`, asks for. With no type to go by, it is JSON if it
/// reads as JSON. What fits no type stays a string, for the validator to complain of.
Json typed_value(std::string_view text, const Json& schema, const Json& root);

/// `arguments` with each KEY=VALUE set, typed by the object schema. A key of an array may be repeated.
Json with_assignments(Json arguments, std::span<const std::string> words, const Json& schema);

/// The words of a line, quoted as for a POSIX shell, and up to a `#` that starts one. Nothing is expanded. A value that
/// starts with `{` or `[` is JSON, which keeps its quotes and spaces.
std::vector<std::string> split_words(std::string_view line);

/// A JSON object, with comments allowed.
Json parse_object(std::string_view text);

}  // namespace parley::cli
