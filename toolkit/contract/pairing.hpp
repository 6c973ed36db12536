#pragma once

#include "toolkit/contract/shape.hpp"

namespace parley::internal::contract {

/// An input may get wider, and an output narrower.
enum class Flow : std::uint8_t { input, output };

/// The alternative of the other schema that an alternative is compared with.
struct Partner {
  const Variant* variant = nullptr;  ///< Null when none could hold its values.
  bool guessed = false;              ///< Others could too, so a value that this one refuses may still be allowed.
};

/// A partner for each of `sources`, without looking inside their members. A poor choice can raise a false alarm but
/// cannot hide a change.
std::vector<Partner> find_partners(const std::vector<Variant>& sources, const std::vector<Variant>& targets,
                                   Allowance& allowance);

/// Where objects share a partner, those whose members fit it worse are of another kind, not a changed form of it, so
/// they lose it. Returns whether any of the lost partners was a guess.
bool drop_poor_partners(const std::vector<Variant>& sources, std::vector<Partner>& partners, Flow flow,
                        Allowance& allowance);

}  // namespace parley::internal::contract
