#include "toolkit/hub/words.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"

namespace parley::internal {
namespace {

constexpr auto filler_words = std::to_array<std::string_view>(
    {"a",   "about", "am",   "an",  "and",  "any",  "are",    "as",    "at",   "be",   "been",  "by",    "can",
     "did", "do",    "does", "for", "from", "has",  "have",   "how",   "i",    "if",   "in",    "into",  "is",
     "it",  "its",   "my",   "of",  "on",   "or",   "please", "s",     "that", "the",  "their", "these", "this",
     "to",  "up",    "was",  "we",  "were", "what", "when",   "where", "why",  "will", "with",  "you",   "your"});
static_assert(std::ranges::is_sorted(filler_words));

/// What tools of any field do and work on. A word may stand in several rows.
constexpr auto synonym_rows = std::to_array<std::string_view>({
    "create add new make",
    "open create read",
    "start create",
    "get read show view fetch load display print retrieve see",
    "list show enumerate browse which",
    "search find look lookup query locate",
    "update edit change modify set replace rename",
    "delete remove erase drop destroy kill forget clear",
    "write save store put upload",
    "run execute exec launch start trigger invoke",
    "stop cancel abort terminate",
    "move rename",
    "send post",
    "reply answer respond",
    "request ask",
    "link relation connect",
    "latest newest recent last",
    "multiple several many",
    "directory folder dir",
    "image picture photo",
    "memory remember recall fact knowledge",
    "security vulnerability advisory alert",
    "scale replica resize",
    "clear dismiss",
    "who user member collaborator",
    "repository repo",
    "issue bug ticket",
    "user person people someone account",
    "configuration config settings",
    "environment env",
    "database db",
    "information info details metadata",
});

struct Abbreviation {
  std::string_view word;
  std::string_view meaning;
};
constexpr auto abbreviations = std::to_array<Abbreviation>({{"pr", "pull request"},
                                                            {"prs", "pull request"},
                                                            {"k8s", "kubernetes"},
                                                            {"mkdir", "create directory"},
                                                            {"ls", "list"},
                                                            {"rm", "remove"}});

constexpr bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }
constexpr bool is_small(char letter) { return letter >= 'a' && letter <= 'z'; }

/// Enough for "create", "creates", "created" and "creating" to meet. What is left need not be a word.
std::string stem_of(std::string word) {
  constexpr std::size_t shortest_stem = 3;
  const auto strip = [&](std::string_view ending) {
    if (word.size() < shortest_stem + ending.size() || !word.ends_with(ending)) return false;
    word.resize(word.size() - ending.size());
    return true;
  };
  if (!word.ends_with("ss") && !word.ends_with("us")) strip("s");
  if (!strip("ing")) strip("ed");
  // A "reviewer" reviews, but a "folder" does not fold, nor a "server" serve.
  if (word.size() > std::string_view("folder").size()) strip("er");
  strip("e");
  if (strip("y")) word += 'i';
  if (word.size() > shortest_stem && is_small(word.back()) && word.back() == word[word.size() - 2]) word.pop_back();
  return word;
}

void add_word(std::string_view word, std::vector<std::string>& terms) {
  const auto* const abbreviation = std::ranges::find(abbreviations, word, &Abbreviation::word);
  if (abbreviation != abbreviations.end()) {
    for (const std::string_view part : split(abbreviation->meaning, " ")) terms.push_back(stem_of(std::string(part)));
  } else if (!std::ranges::binary_search(filler_words, word)) {
    terms.push_back(stem_of(std::string(word)));
  }
}

/// Whether a word starts here although no mark comes before it: "dryRun", "HTTPServer", but not "PRs".
bool starts_inner_word(std::string_view text, std::size_t at) {
  if (at == 0 || !is_capital(text[at])) return false;
  if (is_small(text[at - 1])) return true;
  return at + 2 < text.size() && is_small(text[at + 1]) && is_small(text[at + 2]);
}

}  // namespace

std::vector<std::string> terms_of(std::string_view text) {
  // In UTF-8, these lead the three bytes of U+2000 to U+2FFF, which are marks, and of U+3000 to U+9FFF, which are
  // Chinese and Japanese. Those are written without spaces, so each character is a term.
  constexpr unsigned char marks = 0xE2;
  constexpr unsigned char last_ideographs = 0xE9;
  std::vector<std::string> terms;
  std::string word;
  const auto end_word = [&] {
    if (!word.empty()) add_word(word, terms);
    word.clear();
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte >= marks && byte <= last_ideographs) {
      end_word();
      if (byte != marks) terms.emplace_back(text.substr(at, 3));
      at += 2;
    } else if (byte >= 0x80 || is_alphanumeric_or(text[at], "")) {
      if (starts_inner_word(text, at)) end_word();
      word += lower_ascii(text[at]);
    } else {
      end_word();
    }
  }
  end_word();
  return terms;
}

std::optional<std::string> family_of(std::string_view term) {
  // With fewer, "commit" would be related to "comment" and "command".
  constexpr std::size_t shared_letters = 6;
  if (term.size() < shared_letters) return std::nullopt;
  return concat(term.substr(0, shared_letters), "*");
}

std::span<const std::string> synonyms_of(const std::string& term) {
  static const auto table = [] {
    std::unordered_map<std::string, std::vector<std::string>> synonyms;
    for (const std::string_view row : synonym_rows) {
      const std::vector<std::string> terms = terms_of(row);
      for (const std::string& one : terms)
        for (const std::string& other : terms)
          if (other != one) synonyms[one].push_back(other);
    }
    return synonyms;
  }();
  const auto found = table.find(term);
  return found == table.end() ? std::span<const std::string>() : found->second;
}

}  // namespace parley::internal
