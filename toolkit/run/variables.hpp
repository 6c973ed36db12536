#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "toolkit/run/plan.hpp"

namespace parley::internal::run {

inline constexpr std::string_view environment_prefix = "env:";
/// The variable that counts the runs of a load test, from 1.
inline constexpr std::string_view repeat_variable = "repeat";

/// The values of `${...}` in one run. Format 1 has none, so there every text stands for itself.
class Variables {
 public:
  explicit Variables(Format format) : format_(format) {}

  [[nodiscard]] Format format() const noexcept { return format_; }
  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  void set(const std::string& name, Json value) { values_.insert_or_assign(name, std::move(value)); }
  void unset(const std::string& name) { values_.erase(name); }

  // Each of these throws a `UsageError` for a variable that has no value.
  /// The text with each variable written out.
  [[nodiscard]] std::string text(std::string_view source) const;
  /// The same for a regular expression, in which a variable's value matches only itself.
  [[nodiscard]] std::string pattern(std::string_view source) const;
  /// Every string of the value expanded. One that is just a variable takes that variable's type.
  [[nodiscard]] Json value(const Json& source) const;

 private:
  [[nodiscard]] const Json& value_of(const std::string& name) const;

  Format format_;
  std::map<std::string, Json> values_;
};

/// A string as it is, and any other value as JSON.
std::string as_text(const Json& value);
/// The variables in the strings of a value. Throws a `UsageError` for one that is not closed.
std::set<std::string> variables_in(const Json& value);

}  // namespace parley::internal::run
