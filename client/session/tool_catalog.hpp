#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/protocol/mirrored_headers.hpp"
#include "client/runtime/async.hpp"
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

  /// A check against one of its schemas has been too slow for the loop.
  bool slow_to_check = false;

 private:
  const Schema* compiled(std::optional<Schema>& schema, std::string_view key) {
    if (!schema && !tool_[key].is_null()) schema.emplace(tool_[key]);
    return schema ? &*schema : nullptr;
  }

  Json tool_;
  std::optional<MirroredArguments> mirrored_;
  std::optional<Schema> input_;
  std::optional<Schema> output_;
};

/// The tools as last listed. Unlike the cache it ignores `ttlMs`, because calls need definitions however fresh they
/// are. Use it only on the loop.
class ToolCatalog {
 public:
  /// Changes whenever what was listed before goes stale.
  [[nodiscard]] std::uint64_t version() const noexcept { return version_; }
  /// Whether a whole list is known, so that a missing name is no reason to list again.
  [[nodiscard]] bool complete() const noexcept { return complete_; }

  /// Takes the `tools` arrays of a listing that began at `version`, unless it has gone stale since.
  void remember(std::vector<Json> pages, bool whole, std::uint64_t version);
  void forget();
  [[nodiscard]] std::shared_ptr<ToolDefinition> find(std::string_view name);

  /// Set while one call lists the tools for all that need a definition.
  bool listing = false;
  Broadcast listing_ended;

 private:
  void index();

  std::vector<Json> unindexed_;  ///< Listing should not pay for an index that no call may need.
  std::map<std::string, std::shared_ptr<ToolDefinition>, std::less<>> by_name_;
  std::uint64_t version_ = 0;
  bool complete_ = false;
};

}  // namespace parley::internal
