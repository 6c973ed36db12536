#include "parley/user_input.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "client/base/ascii.hpp"
#include "client/base/doubles.hpp"
#include "client/base/percent.hpp"
#include "client/base/text.hpp"
#include "parley/paths.hpp"

namespace parley {
namespace {

/// The Levenshtein distance.
std::size_t edits_between(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({row[at] + 1, row[at - 1] + 1, replaced}));
    }
  }
  return row.back();
}

}  // namespace

Duration parse_duration(std::string_view text) {
  const std::map<std::string, double> units{{"", 1e3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"min", 6e4}, {"h", 3.6e6}};
  constexpr double longest = 1e12;  // Thirty years, which can be added to any clock.
  const auto [amount, rest] = internal::leading_double(text);
  const auto unit = units.find(internal::lower_case(rest));
  if (unit == units.end() || std::isnan(amount) || amount <= 0)
    throw UsageError(internal::in_quotes(text) + " is not a time such as 30, 1.5s, 500ms or 2m");
  return Duration(static_cast<Duration::rep>(std::ceil(std::min(amount * unit->second, longest))));
}

std::string file_uri(std::string_view path) {
  if (path.starts_with("file://")) return std::string(path);
  if (path.empty() || path.find("://") != std::string_view::npos)
    throw UsageError(internal::in_quotes(path) + " is neither a path nor a file:// URI");
  std::error_code error;
  const std::filesystem::path whole = std::filesystem::absolute(path_from_utf8(path), error);
  if (error) throw UsageError(internal::concat("cannot find ", internal::in_quotes(path), ": ", error.message()));
  const std::u8string generic = whole.lexically_normal().generic_u8string();
  std::string text(generic.begin(), generic.end());
  if (text.size() > 1 && text.ends_with('/')) text.pop_back();
  return (text.starts_with('/') ? "file://" : "file:///") + internal::percent_encoded(text, "-._~/:");
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  constexpr std::size_t longest = 128;  // Longer than any name, and it bounds the quadratic comparison.
  const std::string wanted = internal::lower_case(typed.substr(0, longest));
  const std::size_t close = std::max<std::size_t>(2, wanted.size() / 3);
  const std::string* best = nullptr;
  std::size_t least = close + 1;
  for (const std::string& name : known) {
    const std::string candidate = internal::lower_case(std::string_view(name).substr(0, longest));
    std::size_t edits = edits_between(wanted, candidate);
    if (edits >= wanted.size()) continue;
    if (wanted.size() > 2 && candidate.find(wanted) != std::string::npos) edits = std::min(edits, close);
    if (edits < least) best = &name;
    least = std::min(least, edits);
  }
  return best == nullptr ? "" : " Did you mean " + internal::in_quotes(*best) + "?";
}

}  // namespace parley
