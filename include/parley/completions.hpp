#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parley/call.hpp"
#include "parley/facade.hpp"

namespace parley {

/// An argument that is being typed. Set either `prompt` or `uri_template`.
struct CompletionRequest {
  std::string prompt{};
  std::string uri_template{};
  std::string argument{};
  std::string value{};                           ///< What has been typed so far.
  std::map<std::string, std::string> context{};  ///< Arguments already chosen. Sent from revision 2025-06-18 on.
};

/// Suggestions for an argument.
struct Completion {
  std::vector<std::string> values{};
  std::optional<std::int64_t> total{};
  bool has_more = false;
  Json extra{};

  void fields(auto& field) {
    field.essential("values", values);
    field("total", total);
    field.defaulted("hasMore", has_more);
    field.rest(extra);
  }
};

/// The `completions` capability. Revision 2024-11-05 has no key for it, so there it is always on offer.
class Completions : public Facade {
 public:
  explicit Completions(std::shared_ptr<internal::Session> session) noexcept
      : Facade(std::move(session), Action::complete) {}

  /// Asks for suggestions.
  Call<Completion> complete_async(CompletionRequest request, CallOptions options = {}) const;
  Completion complete(CompletionRequest request, CallOptions options = {}) const {
    return complete_async(std::move(request), std::move(options)).get();
  }
};

}  // namespace parley
