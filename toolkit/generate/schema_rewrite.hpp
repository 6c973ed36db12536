#pragma once

#include "parley/json.hpp"

namespace parley::internal::generate {

/// A tool, prompt or template without its words for people and its `_meta`, on which no call depends.
Json without_wording(const Json& definition);

/// A schema that gives the same C++ types, in the plain 2020-12 that a `ShapeReader` can read in full.
Json reduced_for_typing(const Json& schema);

}  // namespace parley::internal::generate
