#include "toolkit/fuzz/inputs.hpp"

#include "client/schema/values.hpp"
#include "toolkit/values/random.hpp"

namespace parley::internal::fuzz {
namespace {

/// Arguments are always an object, whether or not the schema says so.
Json arguments_schema(const Tool& tool) {
  Json schema = tool.input_schema.is_object() ? tool.input_schema : Json();
  return schema.set("type", "object");
}

}  // namespace

ToolInputs::ToolInputs(const Tool& tool, const FuzzOptions& options)
    : schema_(arguments_schema(tool)),
      checker_(schema_, {.nullable = true, .required_defaults = true}),
      sampler_(schema_, {.seed = options.seed}),
      plain_(plain_value(schema_).value_or(nullptr)),
      random_left_(plain_.is_null() ? 0 : options.random_inputs) {
  if (plain_.is_null()) return;
  listed_ = sampler_.edge_cases();
  for (const Json& miss : sampler_.near_misses()) listed_.push_back(miss);
  // Shuffled, so that a run that is cut short has still tried every property.
  values::Random random(options.seed);
  for (std::size_t left = listed_.size(); left > 1; --left) std::swap(listed_[left - 1], listed_[random.below(left)]);
  listed_.push_back(plain_);
}

std::optional<Json> ToolInputs::next() {
  while (!listed_.empty() || random_left_ > 0) {
    std::optional<Json> input;
    if (listed_.empty()) {
      --random_left_;
      input = sampler_.next();
    } else {
      input = std::move(listed_.back());
      listed_.pop_back();
    }
    if (input && input->is_object() && hashes_.insert(schema::hash_value(*input)).second) return input;
  }
  return std::nullopt;
}

std::optional<Violation> ToolInputs::violation_in(const Json& arguments) const {
  Verdict verdict = checker_.validate(arguments);
  if (verdict.violations.empty()) return std::nullopt;
  return std::move(verdict.violations.front());
}

}  // namespace parley::internal::fuzz
