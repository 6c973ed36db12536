// OpenAI's strict mode: https://developers.openai.com/api/docs/guides/structured-outputs#supported-schemas
#pragma once

#include "parley/json.hpp"

namespace parley::internal::model_apis {

/// Makes every property required, with null for an optional one that is absent, and allows no other. An object that is
/// meant to hold undeclared members is left open, since closing it would keep the model from sending them.
void close_object(Json& schema);

/// Whether a schema that was converted under the strict rules now meets them all.
bool is_strict(const Json& root);

}  // namespace parley::internal::model_apis
