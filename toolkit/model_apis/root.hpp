#pragma once

#include "parley/json.hpp"
#include "toolkit/values/schema_parts.hpp"

namespace parley::internal::model_apis {

/// Keywords that make an API refuse a schema when they stand at its root.
inline constexpr std::string_view refused_at_root = "$ref allOf anyOf oneOf not enum const";

/// The root as one object with `properties`, gathered from the schemas that it is put together from. It may allow more
/// than the original. Its references still point into the original.
Json folded_root(const Json& root, const values::References& references);

}  // namespace parley::internal::model_apis
