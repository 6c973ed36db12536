#include "toolkit/contract/files.hpp"

#include "client/base/utf8.hpp"

namespace parley::internal {

void require_format(const Json& header, std::string_view key, std::string_view what) {
  const Json* version = header.find(key);
  if (version == nullptr) throw UsageError(concat("this is not a ", what, ": it has no \"", key, "\" member"));
  if (*version != 1)
    throw UsageError(concat("this ", what, " is in format ", excerpt(version->dump()), ", and this Parley reads 1"));
}

}  // namespace parley::internal
