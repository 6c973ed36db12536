#include <cstdlib>

#include "client/base/host_variable.hpp"
#include "parley/paths.hpp"

// `getenv` would give the text in the system's code page.
std::optional<std::string> parley::internal::host_variable(const std::string& name) {
  const wchar_t* value = ::_wgetenv(path_from_utf8(name).c_str());
  return value == nullptr ? std::nullopt : std::optional(path_to_utf8(value));
}
