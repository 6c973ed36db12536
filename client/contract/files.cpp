#include "client/contract/files.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "client/json/utf8.hpp"

namespace parley::internal {

std::string read_stored_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 65536> piece{};
  while (file.read(piece.data(), piece.size()).gcount() > 0)
    text.append(piece.data(), static_cast<std::size_t>(file.gcount()));
  if (!file.eof()) throw UsageError(concat("cannot read ", path, ": ", std::generic_category().message(errno)));
  return text;
}

void write_stored_file(const std::string& path, std::string_view text) {
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
    throw UsageError(concat("cannot write ", path, ": ", std::generic_category().message(errno)));
}

void require_format(const Json& header, std::string_view key, std::string_view what) {
  const Json* version = header.find(key);
  if (version == nullptr) throw UsageError(concat("this is not a ", what, ": it has no \"", key, "\" member"));
  if (*version != 1)
    throw UsageError(concat("this ", what, " is in format ", excerpt(version->dump()), ", and this Parley reads 1"));
}

}  // namespace parley::internal
