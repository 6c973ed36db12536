#include "toolkit/run/form.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "parley/user_input.hpp"

namespace parley::internal::run {

std::string brief(const Json& value) {
  constexpr std::size_t longest = 200;  // Two lines of a terminal.
  return excerpt(value.dump(), longest);
}

Json as_list(const Json& value) { return value.is_array() ? value : Json::array({value}); }

void allow_only(const Json& object, std::vector<std::string> keys, Format format,
                const std::vector<std::string>& newer) {
  if (!object.is_object()) throw UsageError(concat("it must be an object, not ", describe(object.type())));
  if (format == Format::two) keys.insert(keys.end(), newer.begin(), newer.end());
  for (const auto& member : object.members()) {
    if (std::ranges::count(keys, member.key) != 0) continue;
    if (std::ranges::count(newer, member.key) != 0)
      throw UsageError(brief(member.key) + R"( needs format 2: write the file as {"parleyRun": 2, "steps": [...]})");
    const std::string hint = suggestion(member.key, keys);
    throw UsageError(brief(member.key) + " is not a key here." + (hint.empty() ? " Use " + join(keys) : hint));
  }
}

void must_be(const Json& object, std::string_view key, bool fits, std::string_view expected) {
  if (object.contains(key) && !fits)
    throw UsageError(concat(brief(key), " must be ", expected, ", not ", brief(object[key])));
}

}  // namespace parley::internal::run
