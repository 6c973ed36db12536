#pragma once

#include "parley/diff.hpp"

namespace parley::internal::contract {

/// Adds the changes to a skill's front matter and files. Each needs review, since it revokes a person's approval.
void diff_skill(const std::string& path, const Json& before, const Json& after, std::vector<Change>& changes);

/// Adds the changes to the schemas of a type of event, and to the ways in which it is delivered.
void diff_event_type(const std::string& path, const Json& before, const Json& after, std::vector<Change>& changes);

}  // namespace parley::internal::contract
