#include "toolkit/contract/files.hpp"

#include "client/base/utf8.hpp"

namespace parley::internal {

void require_format(const Json& header, std::string_view key, std::string_view what) {
  const Json* version = header.find(key);
  if (version == nullptr) throw UsageError(concat("this is not a ", what, ": it has no \"", key, "\" member"));
  if (*version != 1)
    throw UsageError(concat("this ", what, " is in format ", excerpt(version->dump()), ", and this Parley reads 1"));
}

void refuse_unknown_members(const Json& object, const Json& known, std::string_view what) {
  for (const auto& member : object.members())
    if (!known.contains(member.key) && !member.key.starts_with('$') && !member.key.starts_with('_'))
      throw UsageError(concat(in_quotes(member.key), " is not a member of ", what));
}

}  // namespace parley::internal
