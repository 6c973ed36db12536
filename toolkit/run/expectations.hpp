#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolkit/run/variables.hpp"

// A step's `expect`, apart from its notifications.
namespace parley::internal::run {

/// What one request gave.
struct Response {
  Json result = nullptr;
  std::string text{};
  std::optional<Json> error{};  ///< In place of the others.
};

/// Throws a `UsageError` for an expectation that is faulty, or cannot fail.
void check_expectations(const Json& expect, Format format);
/// The parts of it in which variables count, which are all but its schemas.
Json without_schemas(Json expect);

/// A sentence for each expectation that is not met.
std::vector<std::string> unmet_expectations(const Json& expect, const Response& response, const Variables& variables);

}  // namespace parley::internal::run
