// What can be told about a skill from its entry alone.
#pragma once

#include "parley/skills.hpp"

namespace parley::internal {

/// Throws `SkillError` for an entry that breaks the specification.
void require_valid(const Skill& skill);

/// Throws `SkillError` for a skill that these options do not let be read.
void require_readable(const Skill& skill, const SkillOptions& options);

/// The file at a path within the skill, or at a URI. For a dynamic skill only its `uri` is set. Throws `SkillError`.
SkillFile file_of(const Skill& skill, std::string_view path);

}  // namespace parley::internal
