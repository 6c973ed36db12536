#include <cstdlib>

#include "client/base/host_variable.hpp"

std::optional<std::string> parley::internal::host_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}
