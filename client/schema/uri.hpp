#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "parley/json.hpp"

namespace parley::internal::schema {

/// What comes before and after the `#`.
std::pair<std::string_view, std::string_view> split_fragment(std::string_view reference);

/// Resolves a reference against a base (RFC 3986, section 5.2). Neither has a fragment.
std::string resolve_uri(std::string_view base, std::string_view reference);

/// The value at a JSON Pointer, or null. `on_step` sees each value on the way there.
const Json* at_pointer(const Json& root, std::string_view pointer,
                       const std::function<void(const Json&)>& on_step = {});

}  // namespace parley::internal::schema
