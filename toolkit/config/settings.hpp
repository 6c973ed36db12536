// Looks up settings as people write them. Here and in the rest of the config reader, a fault is a `UsageError` that
// never quotes a value which could be a secret.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/json.hpp"

namespace parley::internal::config {

using Keys = std::initializer_list<std::string_view>;

/// In lower case and without `-`, `_` or spaces, so that "streamable-http" and "streamableHttp" are one word.
std::string plain_word(std::string_view word);

/// The member under the first of these keys that is present, however it is spelled; or null. Two spellings of one key
/// with different values are a fault.
Json setting(const Json& object, Keys keys);
/// Follows a path such as "mcp.excluded", which may also be one key, as in VS Code's settings.
Json nested_setting(const Json& object, std::string_view path);

/// People write a port or a flag without quotes. `what` names the value in a message.
std::string scalar_text(const Json& value, std::string_view what);
std::string text_setting(const Json& object, Keys keys);
std::optional<bool> flag_setting(const Json& object, std::string_view path);
std::optional<std::vector<std::string>> list_setting(const Json& object, std::string_view path);
/// An object, which is empty if the setting is absent.
Json map_setting(const Json& object, Keys keys);

[[noreturn]] void throw_wrong_kind(std::string_view what, std::string_view expected, const Json& found);

}  // namespace parley::internal::config
