// Changes to one schema object, in 2020-12, that need nothing from the rest of its document.
#pragma once

#include <string_view>

#include "parley/json.hpp"
#include "toolkit/model_apis/api_rules.hpp"

namespace parley::internal::model_apis {

/// The keywords that only speak to a reader, and all the others.
Json words_of(const Json& schema);
Json constraints_of(const Json& schema);

void add_to_description(Json& schema, std::string_view sentence);

/// A schema that allows null too.
Json or_null(Json schema);

bool takes_pattern(const SchemaRules& rules, std::string_view pattern);

/// The schema in the keywords that the API knows, or false. A simple constraint that the API cannot express is put in
/// the description. `nullable` stands for a null that was taken out of an enum. Subschemas are not touched.
Json narrowed(Json schema, const SchemaRules& rules);

}  // namespace parley::internal::model_apis
