// The requests of extensions, which bring their own rows of the method table.
#pragma once

#include "client/session/pipeline.hpp"
#include "parley/extension.hpp"

namespace parley::internal {

constexpr Method row_of(const ExtensionMethod& method) noexcept {
  return {Action::extension, method.name, method.capability, method.kind, method.first, method.last, method.subject};
}

/// What an extension asks of the server.
struct ExtensionRequest {
  ExtensionMethod method;
  Json params;
  bool all_pages = false;  ///< The result is then the array of every page's entries.
  Json input_schema{};     ///< For mirroring arguments into headers.
};

/// The body of a call whose value is the result as it came.
Async<Json> fetch_extension(Operation& operation, ExtensionRequest request);

/// The body of a call whose value `read` makes.
Async<std::shared_ptr<void>> read_extension(Operation& operation, ExtensionRequest request,
                                            Extension::Read<std::shared_ptr<void>> read);

}  // namespace parley::internal
