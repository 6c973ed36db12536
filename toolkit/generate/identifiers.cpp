#include "toolkit/generate/identifiers.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"

namespace parley::internal::generate {
namespace {

// Each word stands between two spaces. Only words that `snake_case` can give are here.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if"
    " inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
    " register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq"
    // The C library, POSIX and GNU compilers.
    " errno h_errno stdin stdout stderr math_errhandling unix linux i386 mips sparc sun st_atime st_ctime st_mtime"
    " d_fileno h_addr s6_addr sa_handler sa_sigaction sched_priority si_addr si_band si_fd si_int si_pid si_ptr"
    " si_status si_uid si_value"
    // Windows and Qt.
    " cdecl environ far hyper interface near pascal s_addr small emit foreach forever signals slots ";

constexpr std::string_view function_macros =
    " alloca assert assert_perror be16toh be32toh be64toh htobe16 htobe32 htobe64 htonl htons isclr isset le16toh"
    " le32toh le64toh major makedev max min minor ntohl ntohs offsetof howmany roundup setbit clrbit setjmp sigmask"
    " sigsetjmp strdupa timeradd timerclear timercmp timerisset timersub va_arg va_copy va_end va_start ";

constexpr std::string_view hex_digits = "0123456789abcdef";

bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string four_hex_digits(std::uint32_t number) {
  std::string digits;
  for (; number != 0 || digits.size() < 4; number /= 16) digits.insert(digits.begin(), hex_digits[number % 16]);
  return digits;
}

/// Takes one character from the front of valid UTF-8.
std::uint32_t take_code_point(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t length = std::min<std::size_t>(text.size(), lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2);
  std::uint32_t code = lead & (0xFFU >> (length + 1));
  for (const char next : text.substr(1, length - 1)) code = code << 6U | (static_cast<unsigned char>(next) & 0x3FU);
  text.remove_prefix(length);
  return code;
}

/// A word for a mark that carries meaning, as in "+1", "<=" or "c#". Empty for one that only separates words.
std::string_view word_for_mark(std::string_view rest, bool at_start) {
  if (rest.front() == '-') return at_start && rest.size() > 1 && is_digit(rest[1]) ? "minus" : "";
  static const std::map<char, std::string_view> words{{'+', "plus"},   {'*', "star"}, {'<', "less"},  {'>', "greater"},
                                                      {'=', "equals"}, {'!', "not"},  {'#', "sharp"}, {'%', "percent"}};
  const auto found = words.find(rest.front());
  return found == words.end() ? "" : found->second;
}

/// A word ends before the capital in "dryRun", and before the last one in "HTTPServer", but not in "userIDs".
bool starts_word(char before, std::string_view rest) {
  if (!is_upper(rest.front())) return false;
  if (!is_upper(before)) return true;
  const bool plural = rest.substr(1).starts_with('s') && (rest.size() == 2 || !is_lower(rest[2]));
  return rest.size() > 1 && is_lower(rest[1]) && !plural;
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  char before = '\0';  // The last letter or digit of a word that may go on.
  while (!name.empty()) {
    const char letter = name.front();
    if (static_cast<unsigned char>(letter) >= 0x80) {
      words.push_back("u" + four_hex_digits(take_code_point(name)));
      before = '\0';
      continue;
    }
    if (is_alphanumeric_or(letter, "")) {
      if (before == '\0' || starts_word(before, name)) words.emplace_back();
      words.back() += lower_ascii(letter);
      before = letter;
    } else {
      if (const std::string_view word = word_for_mark(name, words.empty()); !word.empty()) words.emplace_back(word);
      before = '\0';
    }
    name.remove_prefix(1);
  }
  if (words.empty()) words.emplace_back("empty");
  return words;
}

/// The position of the request that keeps the name that all of `rivals` want, or none of theirs.
std::size_t keeper_among(const std::vector<std::size_t>& rivals, std::span<const NameRequest> requests) {
  if (rivals.size() == 1) return rivals.front();
  const auto goes_first = [&](std::size_t at) { return requests[at].goes_first; };
  if (std::ranges::count_if(rivals, goes_first) == 1) return *std::ranges::find_if(rivals, goes_first);
  // If a newcomer took the name, code written for the old holder would still compile, and mean something else.
  return requests.size();
}

}  // namespace

std::string snake_case(std::string_view name) { return join(words_of(name), "_"); }

std::string pascal_case(std::string_view name) {
  std::string joined;
  for (std::string word : words_of(name)) {
    if (is_lower(word.front())) word.front() = static_cast<char>(word.front() - 'a' + 'A');
    joined += word;
  }
  return joined;
}

bool is_reserved_word(std::string_view word) {
  return reserved_words.find(concat(" ", word, " ")) != std::string_view::npos;
}

bool is_function_macro(std::string_view word) {
  return function_macros.find(concat(" ", word, " ")) != std::string_view::npos;
}

// FNV-1a. Callers' code holds these names, so it must never change.
std::string short_hash(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
  return four_hex_digits((hash >> 16U) ^ (hash & 0xFFFFU));
}

std::vector<std::string> distinct_names(std::span<const NameRequest> requests, std::vector<std::string>& warnings) {
  std::map<std::string_view, std::vector<std::size_t>> rivals_for;
  for (std::size_t at = 0; at < requests.size(); ++at) rivals_for[requests[at].wanted].push_back(at);
  std::vector<std::string> names(requests.size());
  std::set<std::string> hashed;
  for (const auto& [wanted, rivals] : rivals_for) {
    const std::size_t keeper = keeper_among(rivals, requests);
    for (const std::size_t at : rivals) {
      names[at] = wanted;
      if (at == keeper) continue;
      do {
        names[at] += "_" + short_hash(requests[at].original);
      } while (rivals_for.contains(names[at]) || !hashed.insert(names[at]).second);
      warnings.push_back(
          concat(in_quotes(requests[at].original), " is ", names[at], ", because another name also gives ", wanted));
    }
  }
  return names;
}

std::string escaped(std::string name, bool taken) {
  if (is_digit(name.front())) return "_" + name;
  return taken || is_reserved_word(name) ? name + "_" : name;
}

}  // namespace parley::internal::generate
