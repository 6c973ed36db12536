#include "parley/enum_names.hpp"

#include <string>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "parley/error.hpp"

namespace parley::detail {
namespace {

/// "low" from "[with Value = Level::low]", and nothing from "[with Value = (Level)0]".
std::string_view enumerator_in(std::string_view spelling) {
  spelling = spelling.substr(0, spelling.rfind(']'));
  spelling.remove_prefix(spelling.find_last_of(" :)") + 1);
  return spelling.find_first_of("-0123456789") == 0 ? std::string_view() : spelling;
}

}  // namespace

void check_enum_order(std::span<const char* const> spellings, std::span<const std::string_view> names) {
  for (std::size_t position = 0; position < std::min(spellings.size(), names.size()); ++position) {
    const std::string_view enumerator = enumerator_in(spellings[position]);
    const auto is_its_name = [&](std::string_view name) { return internal::equal_ignoring_case(name, enumerator); };
    // An empty name may fill a gap between the values.
    if (is_its_name(names[position])) continue;
    if (!enumerator.empty() && std::ranges::none_of(names, is_its_name)) continue;
    throw UsageError(internal::concat("names() lists ", internal::in_quotes(names[position]), " at position ",
                                      std::to_string(position), ", but the enum's value there is ",
                                      enumerator.empty() ? "no enumerator" : enumerator,
                                      ": return pairs of value and name, as parley/enum_names.hpp shows"));
  }
}

void throw_unnamed_enum_value(long long value) {
  throw UsageError(internal::concat("the enum's names() has no name for the value ", std::to_string(value)));
}

}  // namespace parley::detail
