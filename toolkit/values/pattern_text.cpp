#include "toolkit/values/pattern_text.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <vector>

#include "client/base/ascii.hpp"
#include "parley/schema.hpp"

namespace parley::internal::values {
namespace {

/// Reads the pattern and writes text as it goes, reading a repeated part once for each repeat.
class PatternWriter {
 public:
  PatternWriter(std::size_t spread, Random& random) : spread_(spread), random_(random) {}

  std::string write(std::string_view pattern) {
    write_choice(pattern, 0);
    return std::move(text_);
  }

 private:
  /// Real patterns nest a few groups and give short text. These keep a hostile one off the stack and the clock.
  static constexpr std::size_t max_group_depth = 32;
  static constexpr std::size_t max_steps = 1'000'000;

  /// The length of the character, escape, class or group at the start.
  static std::size_t atom_length(std::string_view pattern) {
    const auto through = [&](char last) { return std::min(pattern.find(last), pattern.size() - 1) + 1; };
    if (pattern.starts_with("\\p{") || pattern.starts_with("\\P{") || pattern.starts_with("\\u{")) return through('}');
    if (pattern.starts_with("\\u")) return std::min<std::size_t>(6, pattern.size());
    if (pattern.starts_with("\\x")) return std::min<std::size_t>(4, pattern.size());
    std::size_t depth = 0;
    bool in_class = false;
    std::size_t at = 0;
    do {
      const char character = pattern[at];
      at += character == '\\' ? 2 : 1;
      if (character == '[' || character == ']') in_class = character == '[';
      if (!in_class && character == '(') ++depth;
      if (!in_class && character == ')' && depth > 0) --depth;
    } while (at < pattern.size() && (depth > 0 || in_class || (pattern[at] & 0xC0) == 0x80));
    return std::min(at, pattern.size());
  }

  void write_choice(std::string_view pattern, std::size_t depth) {
    std::vector<std::string_view> choices;
    std::size_t start = 0;
    for (std::size_t at = 0; at < pattern.size(); at += atom_length(pattern.substr(at))) {
      if (pattern[at] != '|') continue;
      choices.push_back(pattern.substr(start, at - start));
      start = at + 1;
    }
    choices.push_back(pattern.substr(start));
    steps_ += pattern.size();
    for (std::string_view rest = random_.pick(choices); !rest.empty();) {
      const std::string_view atom = rest.substr(0, atom_length(rest));
      rest.remove_prefix(atom.size());
      for (std::size_t left = read_repeats(rest); left > 0 && ++steps_ < max_steps; --left) write_atom(atom, depth);
    }
  }

  /// Takes a quantifier off the start of `rest`, if one is there, and chooses a count.
  std::size_t read_repeats(std::string_view& rest) {
    std::size_t least = rest.starts_with('+') ? 1 : 0;
    std::size_t most = rest.starts_with('?') ? 1 : least + spread_;
    if (rest.starts_with('{') && rest.find('}') != std::string_view::npos) {
      const char* end = rest.data() + rest.find('}');
      const auto [next, error] = std::from_chars(rest.data() + 1, end, least);
      if (error != std::errc()) return 1;
      most = next == end ? least : least + spread_;
      if (next != end) std::from_chars(next + 1, end, most);
      rest.remove_prefix(rest.find('}'));
    } else if (rest.find_first_of("*+?") != 0) {
      return 1;
    }
    rest.remove_prefix(rest.substr(1).starts_with('?') ? 2 : 1);
    return least + random_.below(std::min(most - least, spread_) + 1);
  }

  void write_atom(std::string_view atom, std::size_t depth) {
    if (atom == "^" || atom == "$" || atom == "\\b" || atom == "\\B") return;
    if (atom.starts_with('(')) {
      write_group(atom.substr(1, atom.size() - 2), depth);
    } else if (atom.size() == 2 && atom[0] == '\\' && !is_alphanumeric_or(atom[1], "")) {
      text_ += atom[1];
    } else if (atom.find_first_of("\\[.") != 0) {
      text_ += atom;
    } else if (const std::vector<std::string>& characters = characters_of(atom); !characters.empty()) {
      text_ += random_.pick(characters);
    }
  }

  void write_group(std::string_view inside, std::size_t depth) {
    for (const std::string_view lookaround : {"?=", "?!", "?<=", "?<!"})
      if (inside.starts_with(lookaround)) return;
    if (inside.starts_with('?')) inside.remove_prefix(inside.find_first_of(":>") + 1);
    if (depth < max_group_depth) write_choice(inside, depth + 1);
  }

  /// Characters that a class or an escape matches. The validator's own engine decides, so the two agree.
  const std::vector<std::string>& characters_of(std::string_view atom) {
    const auto [entry, added] = classes_.try_emplace(atom);
    if (!added) return entry->second;
    std::vector<std::string> candidates{"\t", "\n", "é", "Ж", "日", "😀"};
    for (char character = ' '; character <= '~'; ++character) candidates.emplace_back(1, character);
    for (std::size_t at = 0; at < atom.size(); ++at)
      if ((atom[at] & 0xC0) == 0xC0) candidates.emplace_back(atom.substr(at, atom_length(atom.substr(at))));
    steps_ += candidates.size();
    const Schema pattern(Json{{"pattern", atom}});
    for (std::string& candidate : candidates)
      if (pattern.validate(candidate).status == Verdict::Status::valid) entry->second.push_back(std::move(candidate));
    return entry->second;
  }

  std::size_t spread_;
  Random& random_;
  std::size_t steps_ = 0;
  std::string text_;
  std::unordered_map<std::string_view, std::vector<std::string>> classes_;
};

}  // namespace

std::string text_for_pattern(std::string_view pattern, std::size_t spread, Random& random) {
  return PatternWriter(spread, random).write(pattern);
}

}  // namespace parley::internal::values
