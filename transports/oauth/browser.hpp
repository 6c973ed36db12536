#pragma once

#include <string>

namespace parley::internal {

/// Starts `program` with the URL as its one argument, or the desktop's browser if that is empty, and does not wait for
/// it. Returns false when there is no such program.
bool start_browser(const std::string& program, const std::string& url);

}  // namespace parley::internal
