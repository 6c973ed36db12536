#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parley/model_apis.hpp"
#include "toolkit/model_apis/api_rules.hpp"

namespace parley::internal::model_apis {

/// Text, or else the base64 of an image or a PDF file.
struct ResultPart {
  std::string data;
  std::string_view media_type{};

  [[nodiscard]] bool is_text() const noexcept { return media_type.empty(); }
  [[nodiscard]] bool is_pdf() const noexcept { return media_type == "application/pdf"; }
};

/// What a model gets of a result. Never empty, and with no blank text: the APIs refuse both. An error holds only text.
std::vector<ResultPart> result_parts(const ToolResult& result, const MediaRules& rules,
                                     const ModelResultOptions& options);

}  // namespace parley::internal::model_apis
