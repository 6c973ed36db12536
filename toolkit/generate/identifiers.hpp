// C++ names for a server's names. A name depends on its neighbours only when it collides with one.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace parley::internal::generate {

/// "dry_run" for "dryRun". Never empty; only lower-case ASCII letters, digits and single underscores.
std::string snake_case(std::string_view name);
/// "DryRun" for "dryRun".
std::string pascal_case(std::string_view name);

/// Whether this is a keyword, or a macro of a common header or compiler.
bool is_reserved_word(std::string_view word);
/// Whether this is a macro only in front of a parenthesis.
bool is_function_macro(std::string_view word);

/// A few hex digits that depend on nothing but the text.
std::string short_hash(std::string_view text);

/// Something that needs a name in a scope.
struct NameRequest {
  std::string wanted;    ///< In snake case.
  std::string original;  ///< As the server has it. Different for each request.
  bool goes_first = false;
};

/// A different name for each request. Of several that want the same, the one that `goes_first` gets it, and the
/// others get a hash as well. Such a collision adds to `warnings`.
std::vector<std::string> distinct_names(std::span<const NameRequest> requests, std::vector<std::string>& warnings);

/// The name as an identifier: with an underscore after it if it is reserved or `taken`, or before it if it starts with
/// a digit.
std::string escaped(std::string name, bool taken = false);

}  // namespace parley::internal::generate
