#pragma once

#include <vector>

#include "parley/error.hpp"
#include "parley/json.hpp"
#include "toolkit/model_apis/api_rules.hpp"

namespace parley::internal::model_apis {

struct Conversion {
  Json schema;
  std::vector<Violation> refusals;  ///< Why the API would have refused the original.
};

/// A tool's input schema as an API with these rules takes it. Under strict rules, ask `is_strict` about the result.
Conversion convert_schema(const Json& input_schema, const SchemaRules& rules);

}  // namespace parley::internal::model_apis
