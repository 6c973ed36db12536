#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "client/schema/budget.hpp"

struct pcre2_real_code_8;

namespace parley::internal::schema {

/// An ECMAScript regular expression. Any number of matchers may use one at once.
class Pattern {
 public:
  /// `source` must outlive the pattern.
  explicit Pattern(std::string_view source);

  [[nodiscard]] std::string_view source() const noexcept { return source_; }
  /// Why it did not compile; empty if it did.
  [[nodiscard]] const std::string& error() const noexcept { return error_; }
  [[nodiscard]] std::size_t compiled_bytes() const noexcept;

 private:
  friend class Matcher;
  std::string_view source_;
  std::string error_;
  std::size_t longest_scan_ = 1;  ///< How much text one item can read and then fail, which no callout shows.
  std::shared_ptr<pcre2_real_code_8> code_;
};

/// The scratch memory for the searches of one check.
class Matcher {
 public:
  explicit Matcher(Budget& budget);
  ~Matcher();

  /// Whether the pattern occurs in the text. No answer if the budget or the memory for it runs out.
  std::optional<bool> search(const Pattern& pattern, std::string_view text);

 private:
  struct Scratch;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace parley::internal::schema
