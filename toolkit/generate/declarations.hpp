// The structs and enums of a header, and their text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace parley::internal::generate {

/// One member of a struct.
struct Member {
  std::string key{};  ///< In JSON.
  std::string name{};
  std::string type{};
  std::string comment{};
  std::string initializer{};  ///< Such as "{}". Empty for one that the caller must give.
};

/// What a struct does with keys that it does not list.
enum class OtherKeys : std::uint8_t { refused, kept };

struct Struct {
  std::string name;
  std::string comment;
  std::map<std::string, std::string> tags{};
  std::vector<Member> members{};
  OtherKeys other_keys = OtherKeys::kept;
};

/// The name of the member that keeps them.
inline constexpr std::string_view other_keys_member = "additional_properties";

std::string struct_text(const Struct& type);
/// `values` pairs each enumerator with its text.
std::string enum_text(const std::string& name, const std::vector<std::pair<std::string, std::string>>& values);

/// A struct or an enum, ready to be written.
struct Declaration {
  std::string name;
  std::string text{};
  std::vector<std::string> uses{};  ///< The declarations that its text names.
  bool used_early = false;          ///< One before it names it.
  bool from_definitions = false;    ///< It comes from `$defs`, so other tools may have it too.
};

/// Writes the namespaces of a header one after another. A type from `$defs` that an earlier one has too, with the same
/// name and content, becomes an alias, so that a value made for one tool can be given to another.
class DeclarationWriter {
 public:
  /// `scope` is the full name of the namespace that the text goes into.
  std::string write(const std::vector<Declaration>& declarations, const std::string& scope);

 private:
  using Content = std::vector<std::size_t>;  ///< The numbers of the texts of a type and of all that it uses.

  std::map<std::string, std::size_t> text_numbers_;
  std::map<Content, std::string> first_scopes_;
};

}  // namespace parley::internal::generate
