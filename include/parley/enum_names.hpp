#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <iterator>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "parley/language.hpp"

// An enum is written as a string. It needs a function `names` in its namespace, which pairs each value with its name:
//
//     enum class Level { low = 1, high = 10 };
//     constexpr parley::EnumNames<Level, 2> names(Level) {
//       return {{{Level::low, "low"}, {Level::high, "high"}}};
//     }
//
// If the enumerators count 0, 1, 2 and so on, an array of just the names will do. For any other enum that short form
// throws `UsageError`, and so does writing a value that has no name.
namespace parley {
/// What `names` returns. The text must be static.
template <class Enum, std::size_t Count>
using EnumNames = std::array<std::pair<Enum, std::string_view>, Count>;
}  // namespace parley

namespace parley::detail {

/// The compiler's own words for a value, which end in the enumerator if there is one, and otherwise in a number.
template <class Enum, Enum Value>
constexpr const char* spelling() noexcept {
  return static_cast<const char*>(__PRETTY_FUNCTION__);
}

template <class Enum, std::size_t Number>
constexpr const char* spelling_of_number() noexcept {
  using Underlying = std::underlying_type_t<Enum>;
  if constexpr (requires { spelling<Enum, std::bit_cast<Enum>(static_cast<Underlying>(Number))>(); }) {
    return spelling<Enum, std::bit_cast<Enum>(static_cast<Underlying>(Number))>();
  } else {
    return "";
  }
}

/// How many values of an enum to look at: all that an array names, and the first 64 if the size is not in the type.
template <class List>
inline constexpr std::size_t values_to_check = 64;
template <class Name, std::size_t Size>
inline constexpr std::size_t values_to_check<std::array<Name, Size>> = Size;

/// Throws `UsageError` unless each name stands at the position of its enumerator's value.
void check_enum_order(std::span<const char* const> spellings, std::span<const std::string_view> names);
[[noreturn]] void throw_unnamed_enum_value(long long value);

template <class Enum>
concept HasNames = requires {
  names(Enum{});
};

template <class Enum>
bool find_enum_name(const auto& /*visit*/) {
  static_assert(HasNames<Enum>, "this enum needs a function names(Enum) in its namespace: see parley/enum_names.hpp");
  return false;
}

/// Calls `visit(value, name)` for each name of an enum until it returns true, and says whether it did.
template <HasNames Enum>
bool find_enum_name(const auto& visit) {
  const auto& list = names(Enum{});
  if constexpr (std::is_convertible_v<decltype(*std::begin(list)), std::string_view>) {
    [[maybe_unused]] static const bool checked = [&]<std::size_t... Number>(std::index_sequence<Number...>) {
      check_enum_order(std::array<const char*, sizeof...(Number)>{spelling_of_number<Enum, Number>()...},
                       std::vector<std::string_view>(std::begin(list), std::end(list)));
      return true;
    }
    (std::make_index_sequence<values_to_check<std::remove_cvref_t<decltype(list)>>>());
    std::size_t position = 0;
    return std::any_of(std::begin(list), std::end(list),
                       [&](std::string_view name) { return visit(static_cast<Enum>(position++), name); });
  } else {
    return std::any_of(std::begin(list), std::end(list), [&](const auto& entry) {
      const auto& [value, name] = entry;
      return visit(value, std::string_view(name));
    });
  }
}

}  // namespace parley::detail
