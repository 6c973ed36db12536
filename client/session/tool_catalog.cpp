#include "client/session/tool_catalog.hpp"

namespace parley::internal {

void ToolCatalog::remember(std::vector<Json> pages, bool whole, std::uint64_t version) {
  if (version != version_) return;
  if (whole) {
    by_name_.clear();
  } else {
    index();
  }
  unindexed_ = std::move(pages);
  complete_ |= whole;
}

void ToolCatalog::forget() {
  ++version_;
  complete_ = false;
  unindexed_.clear();
  by_name_.clear();
}

std::shared_ptr<ToolDefinition> ToolCatalog::find(std::string_view name) {
  if (!unindexed_.empty()) index();
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

// Backwards, so that the first of two tools with one name wins, as it does in the list.
void ToolCatalog::index() {
  for (; !unindexed_.empty(); unindexed_.pop_back())
    for (std::size_t at = unindexed_.back().size(); at-- > 0;)
      if (const Json& tool = unindexed_.back()[at]; tool["name"].is_string())
        by_name_[std::string(tool["name"].as_string())] = std::make_shared<ToolDefinition>(tool);
}

}  // namespace parley::internal
