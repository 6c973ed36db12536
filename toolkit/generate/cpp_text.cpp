#include "toolkit/generate/cpp_text.hpp"

#include <algorithm>
#include <vector>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "client/base/utf8.hpp"

namespace parley::internal::generate {
namespace {

/// How many bytes at the front are a character that breaks a line, or reorders the text around it in an editor.
std::size_t unseen_length(std::string_view text) {
  const auto is_between = [&](std::string_view first, std::string_view last) {
    const std::string_view front = text.substr(0, first.size());
    return front >= first && front <= last;
  };
  if (static_cast<unsigned char>(text.front()) < ' ' || text.front() == '\x7F') return 1;
  if (is_between("\xC2\x80", "\xC2\x9F")) return 2;
  const bool reorders = is_between("\xE2\x80\x8E", "\xE2\x80\x8F") || is_between("\xE2\x80\xA8", "\xE2\x80\xAE") ||
                        is_between("\xE2\x81\xA6", "\xE2\x81\xA9");
  return reorders ? 3 : 0;
}

std::string with_spaces_for_unseen(std::string_view line) {
  std::string shown;
  while (!line.empty()) {
    const std::size_t unseen = unseen_length(line);
    shown += unseen != 0 ? ' ' : line.front();
    line.remove_prefix(std::max<std::size_t>(unseen, 1));
  }
  return shown;
}

std::string comment_line(std::string_view text, std::string_view indent) {
  // A backslash at the end, or its trigraph, would join the next line to the comment.
  const bool continues = text.ends_with('\\') || text.ends_with("?\?/");
  return concat(indent, text.empty() ? "///" : "/// ", text, continues ? " ." : "", "\n");
}

bool is_plain_ascii(char byte) { return byte >= ' ' && byte <= '~'; }

std::string quoted_bytes(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (!is_plain_ascii(letter)) {
      // Unlike a hex escape, an octal one ends after three digits.
      literal += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
                  static_cast<char>('0' + byte % 8)};
      continue;
    }
    if (letter == '"' || letter == '\\' || (letter == '?' && literal.back() == '?')) literal += '\\';
    literal += letter;
  }
  return literal + '"';
}

}  // namespace

std::string doc_comment(std::string_view text, std::string_view indent) {
  const std::string valid = repair_utf8(trim_space(text));
  const std::size_t room = line_width - indent.size() - std::string_view("/// ").size();
  std::string comment;
  for (std::size_t start = 0; start < valid.size();) {
    const std::size_t end = std::min(valid.find('\n', start), valid.size());
    const std::string line = with_spaces_for_unseen(std::string_view(valid).substr(start, end - start));
    std::string wrapped;
    for (const std::string_view word : split(line, " ")) {
      if (!wrapped.empty() && wrapped.size() + 1 + word.size() > room) {
        comment += comment_line(wrapped, indent);
        wrapped.clear();
      }
      wrapped.append(wrapped.empty() ? "" : " ").append(word);
    }
    comment += comment_line(wrapped, indent);
    start = end + 1;
  }
  return comment;
}

std::string string_literal(std::string_view text) {
  if (text.find('\0') == std::string_view::npos) return quoted_bytes(text);
  return concat("std::string_view(", quoted_bytes(text), ", ", std::to_string(text.size()), ")");
}

std::string json_literal(std::string_view json, std::string_view indent) {
  const std::size_t room = line_width - indent.size() - std::string_view("R\"()\"},").size();
  std::vector<std::string> lines;
  for (std::size_t at = 0; at < json.size(); at += room) {
    const std::string_view piece = json.substr(at, room);
    const bool fits_raw = std::ranges::all_of(piece, is_plain_ascii) && piece.find(")\"") == std::string_view::npos &&
                          piece.find("??") == std::string_view::npos;
    lines.push_back(fits_raw ? concat("R\"(", piece, ")\"") : quoted_bytes(piece));
  }
  return join(lines, concat("\n", indent));
}

}  // namespace parley::internal::generate
