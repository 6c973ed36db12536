#include "transports/stdio/environment.hpp"

#include <algorithm>
#include <array>

#include "client/base/ascii.hpp"

namespace parley::internal {
namespace {

// clang-format off
constexpr auto passed_variables = std::to_array<std::string_view>({
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "LANG", "LANGUAGE", "TZ", "TMPDIR", "TMP", "TEMP",
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
    // Windows programs do not start without these.
    "APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE", "PROGRAMDATA",
    "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "USERNAME", "USERPROFILE", "WINDIR"});
// clang-format on

bool is_passed_on(std::string_view name) {
  return name.starts_with("LC_") || std::ranges::any_of(passed_variables, [&](std::string_view passed) {
           return equal_ignoring_case(name, passed);
         });
}

}  // namespace

Environment child_environment(const std::vector<std::string_view>& host, const SpawnOptions& options) {
  Environment variables = options.env;
  for (const std::string_view entry : host) {
    const std::size_t equals = entry.find('=', 1);
    if (equals != std::string_view::npos && (options.inherit_env || is_passed_on(entry.substr(0, equals))))
      variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return variables;
}

}  // namespace parley::internal
