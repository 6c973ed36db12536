// Ranks tools for a query by BM25F, with no model.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "parley/hub.hpp"

namespace parley::internal {

/// Which of one server's tools use each term. Each server has its own, so that a change costs only that server's
/// share. It is built when it is first searched. Safe from any thread.
class ToolIndex {
 public:
  struct Use {
    std::uint32_t tool = 0;
    float strength = 0;
    float name_share = 0;  ///< How much of the tool's name the term is.
  };

  /// The tools must outlast it, and not change after the first `uses`.
  explicit ToolIndex(const std::vector<Offered<Tool>>& tools) noexcept : tools_(tools) {}

  [[nodiscard]] const std::vector<Offered<Tool>>& tools() const noexcept { return tools_; }
  [[nodiscard]] std::span<const Use> uses(const std::string& term) const;

 private:
  void build() const;

  const std::vector<Offered<Tool>>& tools_;
  mutable std::once_flag built_;
  mutable std::unordered_map<std::string, std::vector<Use>> uses_;
};

/// Best first, and in the catalogue's order among equals. A tool that has no term of the query is left out.
std::vector<Offered<Tool>> search_tools(std::span<const ToolIndex* const> indexes, std::string_view query,
                                        std::size_t limit);

}  // namespace parley::internal
