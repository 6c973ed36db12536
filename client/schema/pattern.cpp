#include "client/schema/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <new>
#include <utility>

#include "client/base/text.hpp"

namespace parley::internal::schema {
namespace {

// ECMAScript's \s and \S, as the insides of a character class.
constexpr std::string_view space_class = R"(\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff)";
constexpr std::string_view non_space_class =
    R"(\u0000-\u0008\u000e-\u001f!-\u009f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e)"
    R"(\u2060-\u2fff\u3001-\ufefe\uff00-\u{10ffff})";

/// PCRE2 knows Unicode's general categories by their short names only.
std::string_view short_property_name(std::string_view name) {
  constexpr std::string_view aliases =
      " Letter=L Cased_Letter=L& LC=L& Uppercase_Letter=Lu Lowercase_Letter=Ll Titlecase_Letter=Lt Modifier_Letter=Lm"
      " Other_Letter=Lo Mark=M Combining_Mark=M Nonspacing_Mark=Mn Spacing_Mark=Mc Enclosing_Mark=Me Number=N"
      " Decimal_Number=Nd digit=Nd Letter_Number=Nl Other_Number=No Punctuation=P punct=P Connector_Punctuation=Pc"
      " Dash_Punctuation=Pd Open_Punctuation=Ps Close_Punctuation=Pe Initial_Punctuation=Pi Final_Punctuation=Pf"
      " Other_Punctuation=Po Symbol=S Math_Symbol=Sm Currency_Symbol=Sc Modifier_Symbol=Sk Other_Symbol=So"
      " Separator=Z Space_Separator=Zs Line_Separator=Zl Paragraph_Separator=Zp Other=C Control=Cc cntrl=Cc"
      " Format=Cf Surrogate=Cs Private_Use=Co Unassigned=Cn ";
  if (name.starts_with("General_Category=") || name.starts_with("gc=")) name.remove_prefix(name.find('=') + 1);
  const std::size_t found = aliases.find(concat(" ", name, "="));
  if (found == std::string_view::npos) return name;
  const std::string_view rest = aliases.substr(found + name.size() + 2);
  return rest.substr(0, rest.find(' '));
}

/// The character of a pair of escapes such as `\uD83D\uDE00` at the start of `text`.
std::optional<unsigned> surrogate_pair(std::string_view text) {
  std::array<unsigned, 2> halves{};
  for (unsigned& half : halves) {
    if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
    std::from_chars(text.data() + 2, text.data() + 6, half, 16);
    text.remove_prefix(6);
  }
  if ((halves[0] & 0xFC00) != 0xD800 || (halves[1] & 0xFC00) != 0xDC00) return std::nullopt;
  return 0x10000 + ((halves[0] & 0x3FF) << 10) + (halves[1] & 0x3FF);
}

/// Rewrites the escape at the start of `rest`, and returns how much of `rest` that was.
std::size_t translate_escape(std::string_view rest, bool in_class, std::string& out) {
  const std::string_view escape = rest.substr(0, 2);
  if (const std::optional<unsigned> character = surrogate_pair(rest)) {
    std::array<char, 8> digits{};
    std::to_chars(digits.data(), digits.data() + digits.size(), *character, 16);
    out += concat("\\u{", digits.data(), "}");
    return 12;
  }
  if (rest.starts_with("\\p{") || rest.starts_with("\\P{")) {
    const std::size_t end = std::min(rest.find('}'), rest.size());
    out += concat(escape, "{", short_property_name(rest.substr(3, end - 3)));
    return end;
  }
  const bool spaces = escape == "\\s" || escape == "\\S";
  if (spaces) {
    const std::string_view members = escape == "\\s" ? space_class : non_space_class;
    out += in_class ? std::string(members) : concat("[", members, "]");
  } else {
    out += escape == "\\v" ? "\\u000b" : escape;
  }
  // After a set of characters, as in [\w-.], a hyphen is itself and starts no range.
  if (in_class && (spaces || escape == "\\w" || escape == "\\d") && rest.substr(2).starts_with('-')) out += '\\';
  return escape.size();
}

/// Rewrites the parts of a pattern that mean something else to PCRE2.
std::string translate_pattern(std::string_view rest) {
  std::string out;
  bool in_class = false;
  while (!rest.empty()) {
    const char next = rest.front();
    if (next == '\\') {
      rest.remove_prefix(translate_escape(rest, in_class, out));
      continue;
    }
    if (next == '[' || next == ']') in_class = next == '[';
    out += next == '.' && !in_class ? R"([^\n\r\u2028\u2029])" : rest.substr(0, 1);
    rest.remove_prefix(1);
  }
  return out;
}

/// The largest minimum of a repeat, such as the 600 of `a{600,}`, or else 1.
std::size_t largest_repeat(std::string_view source) {
  std::size_t largest = 1;
  for (std::size_t at = source.find('{'); at != std::string_view::npos; at = source.find('{', at + 1)) {
    std::size_t count = 0;
    std::from_chars(source.data() + at + 1, source.data() + source.size(), count);
    largest = std::max(largest, count);
  }
  return largest;
}

template <class T>
using Pcre2Owner = std::unique_ptr<T, void (*)(T*)>;

PCRE2_SPTR pcre2_text(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

}  // namespace

Pattern::Pattern(std::string_view source) : source_(source) {
  constexpr std::uint32_t like_ecmascript =
      PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF | PCRE2_NEVER_BACKSLASH_C;
  const Pcre2Owner<pcre2_compile_context> context(pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
  if (!context) throw std::bad_alloc();
  pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_ALT_BSUX);
  const std::string translated = translate_pattern(source);
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_.reset(pcre2_compile(pcre2_text(translated), translated.size(), like_ecmascript | PCRE2_AUTO_CALLOUT, &error,
                            &offset, context.get()),
              pcre2_code_free);
  if (code_) {
    std::uint32_t back_references = 0;
    pcre2_pattern_info(code_.get(), PCRE2_INFO_BACKREFMAX, &back_references);
    longest_scan_ = back_references != 0 ? std::numeric_limits<std::size_t>::max() : largest_repeat(source);
    return;
  }
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  error_ = reinterpret_cast<const char*>(message.data());
}

std::size_t Pattern::compiled_bytes() const noexcept {
  std::size_t bytes = 0;
  pcre2_pattern_info(code_.get(), PCRE2_INFO_SIZE, &bytes);
  return bytes;
}

struct Matcher::Scratch {
  Budget& budget;
  Pcre2Owner<pcre2_match_data> data{pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
  Pcre2Owner<pcre2_match_context> context{pcre2_match_context_create(nullptr), pcre2_match_context_free};
  std::size_t position = 0;
  std::size_t unseen_per_item = 0;  ///< The most that one item of the current search can read unseen.
  std::size_t unseen = 0;           ///< The sum of that since the last look at the clock.

  /// Reading this much takes under a millisecond.
  static constexpr std::size_t unseen_between_looks = 256 * 1024;
  /// What an item costs by itself, as bytes read. It makes for a look at the clock every thousand items.
  static constexpr std::size_t item_cost = 256;

  /// PCRE2 calls this before each item of the pattern. Its own match limit does not bound time.
  static int charge(pcre2_callout_block* block, void* scratch) {
    Scratch& self = *static_cast<Scratch*>(scratch);
    const std::size_t before = std::exchange(self.position, block->current_position);
    const std::size_t scanned = self.position > before ? self.position - before : 0;
    if (!self.budget.spend(1 + scanned / 16)) return PCRE2_ERROR_CALLOUT;
    self.unseen += self.unseen_per_item;
    if (self.unseen < unseen_between_looks) return 0;
    self.unseen = 0;
    return self.budget.in_time() ? 0 : PCRE2_ERROR_CALLOUT;
  }
};

Matcher::Matcher(Budget& budget) : scratch_(new Scratch{budget}) {
  // Room to backtrack over a few hundred thousand repeats of a group.
  constexpr std::uint32_t heap_kib = 64 * 1024;
  if (!scratch_->data || !scratch_->context) throw std::bad_alloc();
  pcre2_set_callout(scratch_->context.get(), Scratch::charge, scratch_.get());
  pcre2_set_heap_limit(scratch_->context.get(), heap_kib);
}

Matcher::~Matcher() = default;

std::optional<bool> Matcher::search(const Pattern& pattern, std::string_view text) {
  if (!scratch_->budget.spend(4 + text.size() / 16)) return std::nullopt;
  scratch_->position = 0;
  scratch_->unseen_per_item = Scratch::item_cost + std::min(pattern.longest_scan_, text.size());
  const int status = pcre2_match(pattern.code_.get(), pcre2_text(text), text.size(), 0, 0, scratch_->data.get(),
                                 scratch_->context.get());
  if (status < 0 && status != PCRE2_ERROR_NOMATCH) return std::nullopt;
  return status >= 0;
}

}  // namespace parley::internal::schema
