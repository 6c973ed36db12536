#pragma once

#include <optional>
#include <string_view>

#include "parley/transport.hpp"

namespace parley::internal {

/// A JSON-RPC error in the body of an HTTP response.
struct ErrorBody {
  std::optional<RequestId> id;  ///< Absent unless it could be the id of a request of ours.
  RpcError error;

  [[nodiscard]] bool answers(std::optional<RequestId> request) const noexcept { return id && id == request; }
};

/// Nothing for any other body.
std::optional<ErrorBody> read_error_body(std::string_view body);

}  // namespace parley::internal
