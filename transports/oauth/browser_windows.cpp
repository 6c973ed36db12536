#include <windows.h>
// This needs windows.h first.
#include <shellapi.h>

#include "client/base/ascii.hpp"
#include "client/base/percent.hpp"
#include "parley/paths.hpp"
#include "transports/oauth/browser.hpp"

namespace parley::internal {

bool start_browser(const std::string& program, const std::string& url) {
  // The URL ends up in a command line, which a quote would break out of. A batch file would run parts of it.
  const std::string encoded = percent_encoded_uri(url);
  const std::wstring page(encoded.begin(), encoded.end());
  const std::filesystem::path file = path_from_utf8(lower_case(program).ends_with(".exe") ? program : program + ".exe");
  SHELLEXECUTEINFOW request{};
  request.cbSize = sizeof request;
  request.fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI;
  request.lpFile = program.empty() ? page.c_str() : file.c_str();
  request.lpParameters = program.empty() ? nullptr : page.c_str();
  request.nShow = SW_SHOWNORMAL;
  return ::ShellExecuteExW(&request) != FALSE;
}

}  // namespace parley::internal
