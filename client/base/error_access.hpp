#pragma once

#include "parley/error.hpp"

namespace parley::internal {

/// Lets Parley copy an error with other words.
struct ErrorAccess {
  static const Json& details(const Error& error) noexcept { return error.details_; }
  static Json& details(Error& error) noexcept { return error.details_; }
  /// An error of the nearest class of Parley's own, with this message and these details.
  static std::exception_ptr copy_with(const Error& error, const std::string& message, const Json& details);
};

}  // namespace parley::internal
