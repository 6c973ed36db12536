#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "parley/json.hpp"

namespace parley::internal::model_apis {

/// Hears of a keyword that is not valid 2020-12, and why.
using KeywordFault = std::function<void(std::string_view keyword, std::string why)>;

/// One schema object in 2020-12's own keywords, from an older draft or OpenAPI's dialect. What is malformed or unknown
/// is dropped, and so are identifiers and definitions. Subschemas are not touched, and `nullable` stays if it is true.
Json in_current_draft(const Json& schema, const KeywordFault& on_fault);

}  // namespace parley::internal::model_apis
