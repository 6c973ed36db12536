#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "parley/json.hpp"

namespace parley {

/// How a `Sampler` chooses.
struct SamplerOptions {
  std::uint64_t seed = 0;            ///< One seed gives the same values on every platform.
  std::size_t huge_length = 70'000;  ///< The characters of a huge string: just past what 16 bits can count.
  std::size_t huge_items = 1'000;    ///< The items of a huge array.
};

/// Makes values that fit a JSON Schema. `Schema` has checked each one, with `nullable` set, as far as it can.
///
/// It follows `$ref`, `allOf`, unions, tuples, the common formats and patterns without backreferences. It gives nothing
/// when a bounded search finds no value. Use a sampler from one thread at a time.
class Sampler {
 public:
  explicit Sampler(Json schema, const SamplerOptions& options = {});
  Sampler(Sampler&& other) noexcept;
  Sampler& operator=(Sampler&& other) noexcept;
  ~Sampler();

  /// The next random value. Boundaries, empty and huge values and non-ASCII text come often.
  [[nodiscard]] std::optional<Json> next();

  /// Plain values, each with one part at an edge: a bound, empty, huge, or awkward text. Some thousands at most.
  [[nodiscard]] std::vector<Json> edge_cases();
  /// Plain values, each with one part that the schema forbids: just past a bound, missing, or of the wrong type.
  [[nodiscard]] std::vector<Json> near_misses();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A small, ordinary value that fits the schema, the same each time: only required members, the schema's own defaults
/// and examples, and one item in each array. Nothing if none is found. Safe from any thread.
std::optional<Json> plain_value(const Json& schema);

}  // namespace parley
