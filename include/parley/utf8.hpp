#pragma once

#include <string>
#include <string_view>

namespace parley {

/// The text with each invalid sequence replaced by U+FFFD. Use it on bytes such as a server's stderr before you show
/// them.
std::string repair_utf8(std::string_view text);

}  // namespace parley
