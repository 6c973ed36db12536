#include "toolkit/contract/keywords.hpp"

#include <algorithm>
#include <array>

#include "client/schema/values.hpp"

namespace parley::internal::contract {
namespace {

struct KeywordGroup {
  std::string_view names;  ///< Each between two spaces.
  Keyword keyword;
};

constexpr auto keyword_groups = std::to_array<KeywordGroup>({
    {" type ", {Treatment::selects, Family::every, Form::types}},
    {" const ", {Treatment::selects}},
    {" enum ", {Treatment::selects, Family::every, Form::list}},
    {" description title default examples example deprecated readOnly writeOnly $comment ", {Treatment::note}},
    {" enumNames discriminator markdownDescription ", {Treatment::note}},
    {" properties ", {Treatment::understood, Family::object, Form::schema_map}},
    {" required ", {Treatment::understood, Family::object, Form::texts}},
    {" additionalProperties ", {Treatment::understood, Family::object, Form::schema}},
    {" $ref ", {Treatment::combines, Family::every, Form::text}},
    {" allOf anyOf oneOf ", {Treatment::combines, Family::every, Form::schemas}},
    {" $schema $id $anchor ", {Treatment::ignored}},
    {" $defs definitions ", {Treatment::ignored, Family::every, Form::schema_map}},
    {" minimum maximum exclusiveMinimum exclusiveMaximum ", {Treatment::measures, Family::number, Form::number}},
    {" minLength maxLength ", {Treatment::measures, Family::string, Form::number}},
    {" minItems maxItems ", {Treatment::measures, Family::array, Form::number}},
    {" minProperties maxProperties ", {Treatment::measures, Family::object, Form::number}},
    {" multipleOf ", {Treatment::understood, Family::number, Form::number}},
    {" pattern ", {Treatment::understood, Family::string, Form::text}},
    {" format ", {Treatment::understood, Family::every, Form::text}},
    {" items ", {Treatment::understood, Family::array, Form::schema_or_list}},
    {" prefixItems ", {Treatment::understood, Family::array, Form::schemas}},
    {" additionalItems ", {Treatment::understood, Family::array, Form::schema}},
    {" uniqueItems ", {Treatment::understood, Family::array, Form::boolean}},
    {" not if then else ", {Treatment::opaque, Family::every, Form::schema}},
    {" contains ", {Treatment::opaque, Family::array, Form::schema}},
    {" minContains maxContains ", {Treatment::opaque, Family::array}},
    {" propertyNames ", {Treatment::opaque, Family::object, Form::schema}},
    {" patternProperties dependentSchemas dependencies ", {Treatment::opaque, Family::object, Form::schema_map}},
    {" dependentRequired ", {Treatment::opaque, Family::object}},
    {" unevaluatedProperties unevaluatedItems $dynamicRef $recursiveRef ", {Treatment::beyond}},
});

}  // namespace

Family family_of(const Json& value) noexcept {
  using enum Family;
  constexpr std::array families{null, boolean, number, number, string, array, object};
  return families[static_cast<std::size_t>(value.type())];
}

std::string_view family_name(Family family) noexcept {
  constexpr std::array<std::string_view, 7> words{"null", "boolean", "number", "string", "array", "object", "any"};
  return words[static_cast<std::size_t>(family)];
}

bool Keyword::well_formed(const Json& value) const noexcept {
  switch (form) {
    case Form::number:
      return value.is_number();
    case Form::boolean:
      return value.is_bool();
    case Form::text:
      return value.is_string();
    case Form::list:
    case Form::schemas:
      return value.is_array();
    case Form::texts:
      return value.is_array() && std::ranges::all_of(value, &Json::is_string);
    case Form::types:
      return schema::is_type_name(value) || (value.is_array() && std::ranges::all_of(value, schema::is_type_name));
    case Form::schema_map:
      return value.is_object() || (value.is_array() && value.empty());  // PHP writes {} as [].
    default:
      return true;
  }
}

Keyword keyword_named(std::string_view name) {
  if (name.starts_with("x-") && name != "x-mcp-header") return {Treatment::note};
  if (name.find(' ') != std::string_view::npos) return {};
  const std::string word = ' ' + std::string(name) + ' ';
  for (const auto& [names, keyword] : keyword_groups)
    if (names.find(word) != std::string_view::npos) return keyword;
  return {};
}

}  // namespace parley::internal::contract
