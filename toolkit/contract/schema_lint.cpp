#include "parley/schema_lint.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "client/schema/keywords.hpp"
#include "toolkit/contract/keywords.hpp"

namespace parley {
namespace internal::contract {
namespace {

/// Whether `type` lets through any value that the keyword looks at.
bool type_admits(const Json& type, Family family) {
  const auto admits = [&](const Json& name) {
    return name.string_or({}) == family_name(family) || (name == "integer" && family == Family::number);
  };
  return family == Family::every || type.is_null() || admits(type) || std::ranges::any_of(type, admits);
}

class Linter {
 public:
  explicit Linter(Dialect dialect) : dialect_(dialect) {}

  /// Returns whether the schema has a keyword that can refuse a value.
  bool visit(const Json& node, const std::string& pointer) {
    bool checks = node == false;
    for (const auto& [name, value] : node.members()) {
      if (name == "default" || name.starts_with("x-")) continue;
      const std::string here = pointer_to(pointer, name);
      const schema::Keyword* keyword = schema::find_keyword(name, dialect_);
      if (const std::string why = keyword == nullptr ? why_unknown(name) : why_ignored(*keyword, node); !why.empty()) {
        found.push_back({here, why});
      } else if (visit_value(*keyword, value, here) && is_check(*keyword)) {
        checks = true;
      }
    }
    return checks;
  }

  std::vector<Violation> found;

 private:
  static bool is_check(const schema::Keyword& keyword) {
    if (keyword.vocabulary == schema::Vocabulary::core) return keyword.name == "$ref" || keyword.name == "$dynamicRef";
    return keyword.vocabulary != schema::Vocabulary::notes;
  }

  /// Returns false for a value that asks for nothing, as in `"required": []` or `"properties": {"a": {}}`.
  bool visit_value(const schema::Keyword& keyword, const Json& value, const std::string& pointer) {
    using Shape = schema::Shape;
    if (keyword.shape == Shape::names) return !value.empty();
    bool checks = false;
    if (keyword.shape == Shape::schemas_by_key || keyword.shape == Shape::schemas_or_names_by_key) {
      for (const auto& [key, member] : value.members())
        if (visit(member, pointer_to(pointer, key)) || member.is_array()) checks = true;
    } else if (keyword.shape == Shape::schemas || (keyword.shape == Shape::schema_or_schemas && value.is_array())) {
      for (std::size_t index = 0; index < value.size(); ++index)
        if (visit(value[index], pointer_to(pointer, std::to_string(index)))) checks = true;
    } else if (keyword.shape == Shape::schema || keyword.shape == Shape::schema_or_schemas) {
      checks = visit(value, pointer);
    } else {
      checks = true;
    }
    // These refuse something even when their own schemas allow everything.
    return checks || keyword.name == "not" || keyword.name == "oneOf" || keyword.name == "contains";
  }

  [[nodiscard]] std::string why_unknown(std::string_view name) const {
    const bool older = dialect_ == Dialect::draft_07;
    if (schema::find_keyword(name, older ? Dialect::draft_2020_12 : Dialect::draft_07) == nullptr)
      return "is not a keyword of JSON Schema";
    return concat("is not a keyword of ", older ? "draft-07" : "2020-12", ", the dialect of this schema");
  }

  [[nodiscard]] std::string why_ignored(const schema::Keyword& keyword, const Json& node) const {
    const std::string_view name = keyword.name;
    if (name == "format") return "is only a note; use \"pattern\"";
    if (!is_check(keyword)) return {};
    if (dialect_ == Dialect::draft_07 && name != "$ref" && node.contains("$ref"))
      return "is ignored beside \"$ref\" in draft-07";
    if ((name == "then" || name == "else") && !node.contains("if")) return "is ignored without \"if\"";
    if (name == "if" && !node.contains("then") && !node.contains("else")) return "needs \"then\" or \"else\"";
    if (name.ends_with("Contains") && !node.contains("contains")) return "is ignored without \"contains\"";
    if (name == "additionalItems" && !node["items"].is_array()) return "is ignored unless \"items\" is a list";
    if (const Family family = keyword_named(name).family; !type_admits(node["type"], family))
      return concat("is only for the type \"", family_name(family), "\"");
    return {};
  }

  Dialect dialect_;
};

}  // namespace
}  // namespace internal::contract

std::vector<Violation> ineffective_keywords(const Json& schema) {
  internal::contract::Linter linter(
      internal::schema::dialect_named(schema["$schema"].string_or({})).value_or(Dialect::draft_2020_12));
  if (!linter.visit(schema, "") && linter.found.empty()) return {{"", "allows every value"}};
  return std::move(linter.found);
}

}  // namespace parley
