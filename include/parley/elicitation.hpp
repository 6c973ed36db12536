#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "parley/json.hpp"

namespace parley {

/// The server asks the user to fill in a form.
struct FormRequest {
  std::string message{};
  Json schema{};  ///< A flat object schema.
  Json meta{};
  Json extra{};
  std::string server{};  ///< The `ClientOptions::name` of the client that got it.

  void fields(auto& field) {
    field.ignore("mode");
    field("message", message);
    field("requestedSchema", schema);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// The server asks the user to visit a page. Show the whole URL, and open it only with the user's consent.
struct UrlRequest {
  std::string message{};
  std::string url{};
  std::optional<std::string> elicitation_id{};  ///< Revision 2025-11-25 only.
  Json meta{};
  Json extra{};
  std::string server{};  ///< The `ClientOptions::name` of the client that got it.

  void fields(auto& field) {
    field.tag("mode", "url");
    field("message", message);
    field("url", url);
    field("elicitationId", elicitation_id);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// What the user chose. `cancel` means that they dismissed the question.
enum class ElicitAction : std::uint8_t { accept, decline, cancel };
constexpr std::array<std::string_view, 3> names(ElicitAction /*any*/) { return {"accept", "decline", "cancel"}; }

/// The user's answer.
struct ElicitResult {
  ElicitAction action = ElicitAction::cancel;
  std::optional<Json> content{};  ///< The values of an accepted form. Those left out get the schema's defaults.
  Json meta{};

  static ElicitResult accept(Json values = {}) { return {ElicitAction::accept, std::move(values)}; }
  static ElicitResult decline() { return {ElicitAction::decline}; }
  static ElicitResult cancel() { return {ElicitAction::cancel}; }

  void fields(auto& field) {
    field("action", action);
    field("content", content);
    field.sparse("_meta", meta);
  }
};

}  // namespace parley
