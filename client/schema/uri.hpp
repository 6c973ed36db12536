#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace parley::internal::schema {

/// What comes before and after the `#`.
std::pair<std::string_view, std::string_view> split_fragment(std::string_view reference);

/// Resolves a reference against a base (RFC 3986, section 5.2). Neither has a fragment.
std::string resolve_uri(std::string_view base, std::string_view reference);

/// One step of a JSON Pointer, without its `~` escapes.
std::string unescape_step(std::string_view step);
std::string percent_decoded(std::string_view text);

}  // namespace parley::internal::schema
