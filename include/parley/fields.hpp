#pragma once

#include "parley/fields/reading.hpp"
#include "parley/fields/writing.hpp"

// Conversion between structs and Json. A struct lists its fields once, for both directions:
//
//     struct Forecast {
//       std::string city;
//       std::optional<int> days;
//       void fields(auto& field) {
//         field("city", city);
//         field("days", days);
//       }
//     };
//
// For a struct that you cannot change, write `void fields(auto& field, Forecast&)` in its namespace. The entries are:
//
//     field(name, member)             required, unless the member is a std::optional
//     field.defaulted(name, member)   absent or null leaves the member as it is; always written
//     field.sparse(name, member)      the same, but not written when empty
//     field.essential(name, member)   like `defaulted`, but a client never passes over a part that does not fit
//     field.one_or_many(name, list)   required; a list of one is written, and may be read, without its brackets
//     field.tag(name, text)           a constant, which tells the alternatives of a std::variant apart
//     field.shorthand(text)           in a std::variant, a client reads a bare string as this member
//     field.ignore(name)              neither read, written nor kept
//     field.rest(member)              a Json object that keeps all other keys; comes last
//     field.closed()                  any other key is a mismatch; comes last
//
// Members may be bool, numbers, std::string, std::filesystem::path, std::monostate for null, Json and other such
// structs; and std::optional, std::variant, vectors, sets, arrays, tuples and string-keyed maps of these. See
// parley/enum_names.hpp for enums, parley/members.hpp for nullable and recursive members, and `Codec` for anything
// else. A deeply nested value is read on a helper thread while the caller waits, so `fields` should do nothing but
// list.
namespace parley {

/// Reads a value. Throws `ValidationError`, which names the path of the first mismatch.
template <class T>
T from_json(const Json& json) {
  auto value = detail::blank<T>();
  detail::Decoder decoder;
  if (!decoder.read(json, value, {}))
    throw ValidationError("the value does not fit its C++ type", {decoder.violation()});
  return value;
}

}  // namespace parley
