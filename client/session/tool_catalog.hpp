#pragma once

#include <optional>
#include <string_view>

#include "client/protocol/mirrored_headers.hpp"
#include "client/session/catalog.hpp"
#include "parley/schema.hpp"

namespace parley::internal {

/// A listed tool, with what calls need of it compiled on first use.
class ToolDefinition {
 public:
  explicit ToolDefinition(Json tool) : tool_(std::move(tool)) {}

  [[nodiscard]] const Json& json() const noexcept { return tool_; }
  [[nodiscard]] bool runs_as_task(bool wanted) const {
    const Json& support = tool_["execution"]["taskSupport"];
    return support == "required" || (wanted && support == "optional");
  }
  const MirroredArguments& mirrored() { return mirrored_ ? *mirrored_ : mirrored_.emplace(tool_["inputSchema"]); }
  /// Null when the tool has none.
  const Schema* input_schema() { return compiled(input_, "inputSchema"); }
  const Schema* output_schema() { return compiled(output_, "outputSchema"); }

 private:
  const Schema* compiled(std::optional<Schema>& schema, std::string_view key) {
    // Servers take null where they say `nullable`, and fill in an input's default even if they call it required.
    if (!schema && !tool_[key].is_null())
      schema.emplace(tool_[key], SchemaOptions{.nullable = true, .required_defaults = key == "inputSchema"});
    return schema ? &*schema : nullptr;
  }

  Json tool_;
  std::optional<MirroredArguments> mirrored_;
  std::optional<Schema> input_;
  std::optional<Schema> output_;
};

using ToolCatalog = Catalog<ToolDefinition>;

}  // namespace parley::internal
