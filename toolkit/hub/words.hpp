// Text as the terms that a search compares.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace parley::internal {

/// The words of prose or of an identifier, in lower case and without English endings. Words such as "the" are left out.
std::vector<std::string> terms_of(std::string_view text);

/// What a long term shares with its relatives, as "assignee" does with "assign". It is no term's spelling.
std::optional<std::string> family_of(std::string_view term);

/// Other terms that people use for the same thing. They are static.
std::span<const std::string> synonyms_of(const std::string& term);

}  // namespace parley::internal
