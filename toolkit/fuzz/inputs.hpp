#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "parley/fuzz.hpp"
#include "parley/sampler.hpp"
#include "parley/schema.hpp"

namespace parley::internal::fuzz {

/// One tool's inputs: its plain arguments, its edge cases and near misses in a seeded order, then random ones.
class ToolInputs {
 public:
  ToolInputs(const Tool& tool, const FuzzOptions& options);

  /// Null if no arguments were found that fit the schema. There are no inputs then.
  [[nodiscard]] const Json& plain() const noexcept { return plain_; }
  /// The next input, which is none that came before.
  std::optional<Json> next();
  /// How arguments break the schema, read as a tool call reads it.
  [[nodiscard]] std::optional<Violation> violation_in(const Json& arguments) const;

 private:
  Json schema_;
  Schema checker_;
  Sampler sampler_;
  Json plain_;
  std::vector<Json> listed_;  ///< Taken from the back.
  std::size_t random_left_;
  std::unordered_set<std::size_t> hashes_;
};

}  // namespace parley::internal::fuzz
