// Percent-encoding: https://www.rfc-editor.org/rfc/rfc3986#section-2.1
#pragma once

#include <string>
#include <string_view>

namespace parley::internal {

/// For one value inside a URI or a form. Encodes every byte but letters, digits and those in `kept`.
std::string percent_encoded(std::string_view text, std::string_view kept = "-._~");

/// For text that is already part of a URI. Keeps the reserved characters and existing escapes too.
std::string percent_encoded_uri(std::string_view text);

/// A `%` that starts no escape stays as it is, and so does `+`.
std::string percent_decoded(std::string_view text);

}  // namespace parley::internal
