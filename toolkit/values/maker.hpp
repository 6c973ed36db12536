#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "parley/sampler.hpp"
#include "parley/schema.hpp"
#include "toolkit/values/random.hpp"
#include "toolkit/values/schema_parts.hpp"

namespace parley::internal::values {

enum class Style : std::uint8_t {
  plain,  ///< The first choice that comes, and the schema's own examples.
  small,  ///< Random choices, and no more members or items than are required.
  varied  ///< Random choices of every kind.
};

/// Makes values for a schema and its subschemas.
class ValueMaker {
 public:
  ValueMaker(Json root, const SamplerOptions& options);
  ValueMaker(const ValueMaker&) = delete;
  ValueMaker& operator=(const ValueMaker&) = delete;

  /// A value that the root allows, in this style or else a smaller one.
  std::optional<Json> valid_value(Style style);
  /// A value that is likely to fit a subschema. Keywords such as `not` are left to the check of the whole.
  std::optional<Json> attempt(const Json& schema, Style style);
  /// The schema with its references and `allOf` merged in, and one alternative of each union. The plain style takes
  /// the one at `choice`.
  Json flattened(const Json& schema, Style style, std::size_t choice = 0);

  [[nodiscard]] const Json& root() const noexcept { return root_; }
  [[nodiscard]] Verdict::Status status_of(const Json& value) const { return checker_.validate(value).status; }
  [[nodiscard]] const SamplerOptions& options() const noexcept { return options_; }
  Random& random() noexcept { return random_; }

 private:
  std::optional<Json> make(const Json& schema, Style style, std::size_t depth);
  std::optional<Json> make_typed(const Json& flat, JsonType type, Style style, std::size_t depth);
  std::optional<Json> make_array(const Json& flat, Style style, std::size_t depth);
  std::optional<Json> make_object(const Json& flat, Style style, std::size_t depth);
  void add_undeclared_members(Json& object, const Json& flat, Style style, std::size_t depth);
  std::optional<Json> choose(const std::vector<Json>& choices, Style style);

  Json root_;
  References references_;
  Schema checker_;
  SamplerOptions options_;
  Random random_;
  std::size_t steps_left_ = 0;
};

}  // namespace parley::internal::values
