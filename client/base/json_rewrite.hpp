#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "parley/json.hpp"

namespace parley::internal {

/// Gives a replacement for a value that has no parts, or nothing to keep it. `key` is empty outside an object.
using ValueRewriter = std::function<std::optional<Json>(std::string_view key, const Json& value)>;
/// Gives a string to replace a key, or nothing to keep it.
using KeyRewriter = std::function<std::optional<Json>(std::string_view key)>;

/// The value with those replacements. Parts that do not change are shared, and depth takes no room on the stack.
Json rewritten(const Json& root, const ValueRewriter& rewrite_value, const KeyRewriter& rewrite_key = {});

}  // namespace parley::internal
