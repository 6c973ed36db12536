#pragma once

#include <cstdlib>
#include <string_view>

namespace parley::fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Removes a line from the front of the input, and returns it.
inline std::string_view take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(line.size() + 1, input.size()));
  return line;
}

/// Plays the input's lines, as a server, to a client that uses every feature.
void whole_session(std::string_view input);

/// The input is a SKILL.md.
void front_matter(std::string_view input);
/// The input's lines are a server's results for `skills/list` and `resources/read`, and then a path.
void skills(std::string_view input);
/// The input's lines are a server's results for `events/list` and `events/poll`, and then a stream's notifications.
void events(std::string_view input);

}  // namespace parley::fuzz
