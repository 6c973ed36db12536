#include "toolkit/generate/declarations.hpp"

#include <algorithm>
#include <set>

#include "client/base/text.hpp"
#include "toolkit/generate/cpp_text.hpp"

namespace parley::internal::generate {
namespace {

/// A parameter's name that shadows no member. Only a reserved word gives a member a final underscore.
std::string parameter_name(const Struct& type, const std::string& wanted) {
  return std::ranges::count(type.members, wanted, &Member::name) == 0 ? wanted : wanted + "_";
}

std::string fields_function(const Struct& type) {
  const std::string field = parameter_name(type, "field");
  std::string text = concat("  void fields(auto& ", field, ") {\n");
  for (const auto& [key, value] : type.tags)
    text += concat("    ", field, ".tag(", string_literal(key), ", ", string_literal(value), ");\n");
  for (const Member& member : type.members)
    text += concat("    ", field, "(", string_literal(member.key), ", ", member.name, ");\n");
  const std::string last = type.other_keys == OtherKeys::kept ? concat("rest(", other_keys_member, ")") : "closed()";
  return text + concat("    ", field, ".", last, ";\n  }\n");
}

/// How `from_json` gets an empty value of a struct for which `{}` does not compile, or is not empty.
std::string blank_function(const Struct& type) {
  const std::string any = parameter_name(type, "any");
  std::vector<std::string> initializers;
  for (const Member& member : type.members)
    if (member.initializer != "{}")
      initializers.push_back(concat(".", member.name, " = ", member.initializer.empty() ? any : "{}"));
  if (initializers.empty()) return "";
  const bool is_used = std::ranges::count(type.members, "", &Member::initializer) != 0;
  const std::string head = concat("  static ", type.name, " blank(auto", is_used ? " " + any : "", ") {");
  const std::string line = concat(head, " return {", join(initializers), "}; }\n");
  if (line.size() <= line_width) return line;
  return concat(head, "\n    return {", join(initializers, ",\n            "), "};\n  }\n");
}

/// The positions of a declaration and of all that it uses, its own first.
std::vector<std::size_t> reachable_from(std::size_t start, const std::vector<Declaration>& declarations,
                                        const std::map<std::string_view, std::size_t>& positions) {
  std::vector<std::size_t> found{start};
  std::set<std::size_t> seen{start};
  for (std::size_t next = 0; next < found.size(); ++next)
    for (const std::string& name : declarations[found[next]].uses)
      if (const std::size_t used = positions.at(name); seen.insert(used).second) found.push_back(used);
  return found;
}

}  // namespace

std::string struct_text(const Struct& type) {
  std::string text = concat(doc_comment(type.comment), "struct ", type.name, " {\n");
  for (const Member& member : type.members)
    text += concat(doc_comment(member.comment, "  "), "  ", member.type, " ", member.name, member.initializer, ";\n");
  if (type.other_keys == OtherKeys::kept) text += concat("  parley::Json ", other_keys_member, "{};\n");
  if (!text.ends_with("{\n")) text += '\n';
  return concat(text, fields_function(type), blank_function(type), "};\n");
}

// `names` is a template, so that a file pays only for the enums that it uses.
std::string enum_text(const std::string& name, const std::vector<std::pair<std::string, std::string>>& values) {
  std::string enumerators;
  std::string pairs;
  for (const auto& [enumerator, value] : values) {
    enumerators += concat("  ", enumerator, ",\n");
    pairs += concat("      {Enum_::", enumerator, ", ", string_literal(value), "},\n");
  }
  return concat("enum class ", name, " {\n", enumerators, "};\n",  //
                "template <std::same_as<", name, "> Enum_>\n",     //
                "constexpr parley::EnumNames<Enum_, ", std::to_string(values.size()), "> names(Enum_) {\n",
                "  return {{\n", pairs, "  }};\n}\n");
}

std::string DeclarationWriter::write(const std::vector<Declaration>& declarations, const std::string& scope) {
  std::map<std::string_view, std::size_t> positions;
  std::vector<std::size_t> numbers;
  for (const Declaration& each : declarations) {
    positions.emplace(each.name, numbers.size());
    numbers.push_back(text_numbers_.try_emplace(each.text, text_numbers_.size()).first->second);
  }
  const auto first_scope_of = [&](std::size_t position) {
    if (!declarations[position].from_definitions) return scope;
    Content content;
    for (const std::size_t used : reachable_from(position, declarations, positions)) {
      if (!declarations[used].from_definitions) return scope;
      content.push_back(numbers[used]);
    }
    return first_scopes_.try_emplace(std::move(content), scope).first->second;
  };

  std::string ahead;
  std::vector<std::string_view> texts;
  for (std::size_t position = 0; position < declarations.size(); ++position) {
    const Declaration& each = declarations[position];
    if (const std::string first = first_scope_of(position); first != scope) {
      ahead += concat("using ", first, "::", each.name, ";\n");
      continue;
    }
    if (each.used_early) ahead += concat("struct ", each.name, ";\n");
    texts.emplace_back(each.text);
  }
  if (!ahead.empty()) texts.insert(texts.begin(), ahead);
  return join(texts, "\n");
}

}  // namespace parley::internal::generate
