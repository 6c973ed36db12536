#pragma once

#include <map>

#include "parley/waivers.hpp"

namespace parley::internal::contract {

/// Looks waivers up, and remembers which were never needed. They must outlive it.
class WaiverIndex {
 public:
  explicit WaiverIndex(const std::vector<Waiver>& waivers);

  /// Sets `accepted` to the reason of a waiver for this id and message, if there is one.
  void apply(std::string_view id, std::string_view message, std::optional<std::string>& accepted);
  [[nodiscard]] std::vector<Waiver> unused() const;

 private:
  const std::vector<Waiver>& waivers_;
  std::multimap<std::string_view, std::size_t> positions_;
  std::vector<bool> used_;
};

}  // namespace parley::internal::contract
