#pragma once

#include "parley/interceptor.hpp"

namespace parley::internal {

class Operation;

/// What the application's interceptor made of a request.
struct Intercepted {
  Json meta;
  Headers headers;
  Interceptor::OnOutcome on_outcome;  ///< It throws nothing.
};

/// Shows a request to the interceptor, which the client must have. Throws its refusal.
Intercepted intercept(const Operation& operation, Revision revision, std::string_view method, const Json& params);

}  // namespace parley::internal
