#include "toolkit/contract/files.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "client/base/paths.hpp"
#include "client/base/utf8.hpp"
#include "parley/files.hpp"

namespace parley::internal {

std::string read_stored_file(const std::string& path) {
  constexpr std::size_t max_mib = 1024;
  return read_whole_file(path, max_mib);
}

void write_stored_file(const std::string& path, std::string_view text) {
  if (!(std::ofstream(path_from_utf8(path), std::ios::binary) << text << std::flush))
    throw UsageError(concat("cannot write ", path, ": ", std::generic_category().message(errno)));
}

void require_format(const Json& header, std::string_view key, std::string_view what) {
  const Json* version = header.find(key);
  if (version == nullptr) throw UsageError(concat("this is not a ", what, ": it has no \"", key, "\" member"));
  if (*version != 1)
    throw UsageError(concat("this ", what, " is in format ", excerpt(version->dump()), ", and this Parley reads 1"));
}

}  // namespace parley::internal
