#include "parley/sampler.hpp"

#include "toolkit/values/variations.hpp"

namespace parley {

using internal::values::Style;
using internal::values::ValueMaker;
using internal::values::Variation;

struct Sampler::State : ValueMaker {
  using ValueMaker::ValueMaker;
};

Sampler::Sampler(Json schema, const SamplerOptions& options)
    : state_(std::make_unique<State>(std::move(schema), options)) {}
Sampler::Sampler(Sampler&& other) noexcept = default;
Sampler& Sampler::operator=(Sampler&& other) noexcept = default;
Sampler::~Sampler() = default;

std::optional<Json> Sampler::next() { return state_->valid_value(Style::varied); }

std::vector<Json> Sampler::edge_cases() { return variations(*state_, Variation::edge); }

std::vector<Json> Sampler::near_misses() { return variations(*state_, Variation::near_miss); }

std::optional<Json> plain_value(const Json& schema) { return ValueMaker(schema, {}).valid_value(Style::plain); }

}  // namespace parley
