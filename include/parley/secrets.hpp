#pragma once

#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "parley/json.hpp"

namespace parley {

/// The credentials of one endpoint, which are cut out of whatever Parley reports about it. Copies share them, and every
/// method is safe from any thread.
class Secrets {
 public:
  Secrets();
  // A move copies, so that no object is ever left without its list.
  Secrets(const Secrets&) = default;
  Secrets& operator=(const Secrets&) = default;
  ~Secrets() = default;

  /// Adds a secret, as it stands and as JSON, a URL, HTML or base64 would spell it. Returns false, and adds nothing,
  /// for one that would match innocent text: under 4 bytes, or a word such as "true" or "password". The first 32 KiB of
  /// secrets stay for good, and after those the latest 32 KiB, so tokens may rotate without end.
  bool add(std::string_view secret) const;  // NOLINT(*-use-nodiscard)
  /// Adds the credentials, if any, in a variable, flag or header: the value if the name is like `API_TOKEN`, and parts
  /// such as a URL's password or `Authorization: Bearer ...` under any name.
  void add_setting(std::string_view name, std::string_view value) const;
  /// Takes no lock.
  [[nodiscard]] bool empty() const noexcept;

  /// The text with "[redacted]" in place of each secret, and of the start of one that an ellipsis cuts short.
  [[nodiscard]] std::string redact(std::string_view text) const;
  /// The same for every string, key and whole number in a value.
  [[nodiscard]] Json redact_json(const Json& value) const;
  /// An error of the same class, with `what()` and every detail redacted. Anything but a `parley::Error` is unchanged.
  [[nodiscard]] std::exception_ptr redact_error(std::exception_ptr error) const;

 private:
  friend class RedactingStream;
  struct Known;
  std::shared_ptr<Known> known_;
};

/// Redacts text that arrives in pieces, where a secret may be split between two. For one thread at a time.
class RedactingStream {
 public:
  explicit RedactingStream(const Secrets& secrets) : secrets_(secrets) {}

  /// What can be shown now. An end that could be the start of a secret waits for the next piece.
  [[nodiscard]] std::string push(std::string_view piece);
  /// What still waits, once the text has ended.
  [[nodiscard]] std::string finish();

 private:
  Secrets secrets_;
  std::string held_;
};

}  // namespace parley
