#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "client/runtime/async.hpp"
#include "parley/json.hpp"

namespace parley::internal {

/// The tools, prompts or templates as last listed. Unlike the cache it ignores `ttlMs`, because calls need definitions
/// however fresh they are. Use it only on the loop.
template <class Definition>
class Catalog {
 public:
  /// `key` is static text: the member that names an entry.
  explicit Catalog(std::string_view key = "name") noexcept : key_(key) {}

  /// Changes whenever what was listed before goes stale.
  [[nodiscard]] std::uint64_t version() const noexcept { return version_; }
  /// Changes whenever `find` may give something else.
  [[nodiscard]] std::uint64_t updates() const noexcept { return updates_; }
  /// Whether a whole list is known, so that a missing name is no reason to list again.
  [[nodiscard]] bool complete() const noexcept { return complete_; }

  /// Takes the arrays of a listing that began at `version`, unless it has gone stale since.
  void remember(std::vector<Json> pages, bool whole, std::uint64_t version) {
    if (version != version_) return;
    ++updates_;
    if (whole) {
      by_name_.clear();
    } else {
      index();
    }
    unindexed_ = std::move(pages);
    complete_ |= whole;
  }

  void forget() {
    ++version_;
    ++updates_;
    complete_ = false;
    unindexed_.clear();
    by_name_.clear();
  }

  [[nodiscard]] std::shared_ptr<Definition> find(std::string_view name) {
    if (!unindexed_.empty()) index();
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }

  /// Set while one call lists for all that need a definition.
  bool listing = false;
  Broadcast listing_ended;

 private:
  // Backwards, so that the first of two entries with one name wins, as it does in the list.
  void index() {
    for (; !unindexed_.empty(); unindexed_.pop_back())
      for (std::size_t at = unindexed_.back().size(); at-- > 0;)
        if (const Json& entry = unindexed_.back()[at]; entry[key_].is_string())
          by_name_[std::string(entry[key_].as_string())] = std::make_shared<Definition>(entry);
  }

  std::string_view key_;
  std::vector<Json> unindexed_;  ///< Listing should not pay for an index that no call may need.
  std::map<std::string, std::shared_ptr<Definition>, std::less<>> by_name_;
  std::uint64_t version_ = 0;
  std::uint64_t updates_ = 0;
  bool complete_ = false;
};

}  // namespace parley::internal
