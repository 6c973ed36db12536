#include "toolkit/run/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <new>

#include "parley/error.hpp"

namespace parley::internal::run {
namespace {

std::string pcre2_message(int error) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

}  // namespace

Regex::Regex(const std::string& source) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.data()), source.size(),
                            PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, &error, &offset, nullptr),
              pcre2_code_free);
  // The source is not shown, since it may hold a variable's value in a spelling that is not redacted.
  if (!code_) throw UsageError("the regular expression is faulty: " + pcre2_message(error));
}

std::optional<std::string> Regex::find(const std::string& text) const {
  constexpr std::uint32_t heap_kib = 64 * 1024;  // Room to backtrack over a few hundred thousand repeats.
  const std::shared_ptr<pcre2_match_data> data(pcre2_match_data_create_from_pattern(code_.get(), nullptr),
                                               pcre2_match_data_free);
  const std::shared_ptr<pcre2_match_context> context(pcre2_match_context_create(nullptr), pcre2_match_context_free);
  if (!data || !context) throw std::bad_alloc();
  pcre2_set_heap_limit(context.get(), heap_kib);
  const int groups =
      pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0, 0, data.get(), context.get());
  if (groups == PCRE2_ERROR_NOMATCH) return std::nullopt;
  if (groups < 0) throw UsageError("a regular expression could not be checked: " + pcre2_message(groups));
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(data.get());
  if (groups > 1 && bounds[2] != PCRE2_UNSET) bounds += 2;
  return text.substr(bounds[0], bounds[1] - bounds[0]);
}

std::string Regex::exactly(std::string_view text) {
  constexpr std::string_view special = R"(\^$.|?*+()[]{}-# )";
  std::string escaped;
  for (const char character : text) {
    if (special.find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

}  // namespace parley::internal::run
