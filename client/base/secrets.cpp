#include "parley/secrets.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "client/base/ascii.hpp"
#include "client/base/credentials.hpp"
#include "client/base/error_access.hpp"
#include "client/base/json_rewrite.hpp"
#include "client/base/text_finder.hpp"

namespace parley {
namespace {

using internal::redaction_mark;
using internal::TextFinder;

/// Holds any real configuration, or some twenty large tokens, and keeps the finder within a few megabytes.
constexpr std::size_t secret_bytes_kept = 32768;
/// A token that was just replaced may still be echoed, however large it is.
constexpr std::size_t fewest_recent_secrets = 8;
/// Less of a secret than this gives little away, and would match innocent text.
constexpr std::size_t shortest_fragment = 4;

struct Stretch {
  std::size_t begin;
  std::size_t end;
};

struct Findings {
  std::vector<Stretch> secrets;  ///< In order, and not overlapping.
  std::size_t open_length = 0;   ///< How much of the text's end could be the start of a secret.
};

bool starts_with_ellipsis(std::string_view text) { return text.starts_with("...") || text.starts_with("\xE2\x80\xA6"); }

Findings find_secrets(const TextFinder& finder, std::string_view text) {
  Findings found;
  TextFinder::State state = TextFinder::start;
  for (std::size_t end = 1; end <= text.size(); ++end) {
    state = finder.next(state, text[end - 1]);
    if (state == TextFinder::start) continue;
    const bool cut_short = finder.partial_length(state) >= shortest_fragment && starts_with_ellipsis(text.substr(end));
    const std::size_t length = cut_short ? finder.partial_length(state) : finder.whole_length(state);
    if (length == 0) continue;
    std::size_t begin = end - length;
    for (; !found.secrets.empty() && found.secrets.back().end > begin; found.secrets.pop_back())
      begin = std::min(begin, found.secrets.back().begin);
    found.secrets.push_back({begin, end});
  }
  found.open_length = finder.partial_length(state);
  return found;
}

std::string with_secrets_marked(std::string_view text, const std::vector<Stretch>& secrets) {
  std::string marked;
  std::size_t done = 0;
  for (const auto& [begin, end] : secrets) {
    marked.append(text.substr(done, begin - done)).append(redaction_mark);
    done = end;
  }
  return marked.append(text.substr(done));
}

std::optional<Json> redacted_text(const TextFinder& finder, std::string_view text) {
  const Findings found = find_secrets(finder, text);
  if (found.secrets.empty()) return std::nullopt;
  return Json(with_secrets_marked(text, found.secrets));
}

std::optional<Json> redacted_value(const TextFinder& finder, const Json& value) {
  if (value.is_string()) return redacted_text(finder, value.as_string());
  // A number is hidden only when all of it is a secret.
  const std::optional<Json> digits = value.is_integer() ? redacted_text(finder, value.dump()) : std::nullopt;
  return digits && digits->as_string() == redaction_mark ? digits : std::nullopt;
}

/// The tail of stderr starts wherever its limit fell, which may be inside a secret.
std::string without_leading_fragment(const TextFinder& finder, std::string_view tail) {
  std::size_t longest = 0;
  for (const std::string_view word : finder.words())
    for (std::size_t length = word.size() - 1; length > longest && length >= shortest_fragment; --length)
      if (tail.starts_with(word.substr(word.size() - length))) longest = length;
  return std::string(longest == 0 ? "" : redaction_mark).append(tail.substr(longest));
}

}  // namespace

struct Secrets::Known {
  std::atomic<bool> any = false;
  std::mutex mutex;
  std::vector<std::string> first;
  std::size_t first_bytes = 0;
  std::deque<std::string> recent;
  std::size_t recent_bytes = 0;
  std::shared_ptr<const TextFinder> built;  ///< Null from a change until the next use.

  void add(std::string_view secret) {
    const std::lock_guard lock(mutex);
    if (std::ranges::find(first, secret) != first.end() || std::ranges::find(recent, secret) != recent.end()) return;
    if (first_bytes < secret_bytes_kept) {
      first_bytes += first.emplace_back(secret).size();
    } else {
      recent_bytes += recent.emplace_back(secret).size();
    }
    for (; recent_bytes > secret_bytes_kept && recent.size() > fewest_recent_secrets; recent.pop_front())
      recent_bytes -= recent.front().size();
    built = nullptr;
    any = true;
  }

  std::shared_ptr<const TextFinder> finder() {
    const std::lock_guard lock(mutex);
    if (built) return built;
    std::vector<std::string> words;
    const auto spell = [&](const std::string& secret) {
      std::ranges::move(internal::spellings_of(secret), std::back_inserter(words));
    };
    std::ranges::for_each(first, spell);
    std::ranges::for_each(recent, spell);
    built = std::make_shared<const TextFinder>(std::move(words));
    return built;
  }
};

Secrets::Secrets() : known_(std::make_shared<Known>()) {}

bool Secrets::add(std::string_view secret) const {
  secret = internal::trim_space(secret);
  if (internal::is_too_common_to_hide(secret)) return false;
  known_->add(secret);
  return true;
}

void Secrets::add_setting(std::string_view name, std::string_view value) const {
  for (const std::string& secret : internal::credentials_in(name, value)) add(secret);
}

bool Secrets::empty() const noexcept { return !known_->any; }

std::string Secrets::redact(std::string_view text) const {
  if (empty()) return std::string(text);
  return with_secrets_marked(text, find_secrets(*known_->finder(), text).secrets);
}

Json Secrets::redact_json(const Json& value) const {
  if (empty()) return value;
  const std::shared_ptr<const TextFinder> finder = known_->finder();
  return internal::rewritten(
      value, [&](std::string_view /*key*/, const Json& part) { return redacted_value(*finder, part); },
      [&](std::string_view key) { return redacted_text(*finder, key); });
}

std::exception_ptr Secrets::redact_error(std::exception_ptr error) const {
  if (empty() || !error) return error;
  try {
    std::rethrow_exception(error);
  } catch (const Error& original) {
    const Json& details = internal::ErrorAccess::details(original);
    Json clean;
    for (const auto& [key, value] : details.members()) {
      // The accessors need their own keys, numbers and enumerators as they are.
      const bool structural = value.is_number() || key == "delivery";
      clean.set(key, structural ? value : redact_json(value));
    }
    if (const Json tail = clean["stderr"]; tail.is_string())
      clean.set("stderr", without_leading_fragment(*known_->finder(), tail.as_string()));
    const std::string message = redact(original.what());
    if (message == original.what() && clean == details) return error;
    return internal::ErrorAccess::copy_with(original, message, clean);
  } catch (...) {
    return error;
  }
}

std::string RedactingStream::push(std::string_view piece) {
  if (secrets_.empty()) return std::string(piece);
  held_.append(piece);
  Findings found = find_secrets(*secrets_.known_->finder(), held_);
  std::size_t ready = held_.size() - found.open_length;
  // A whole secret that reaches into the end that waits is held with it. Only secrets that overlap without end could
  // make that grow, so past a bound they are marked now.
  for (; !found.secrets.empty() && found.secrets.back().end > ready; found.secrets.pop_back()) {
    if (ready - std::min(ready, found.secrets.back().begin) > secret_bytes_kept) {
      found.secrets.back().end = ready;
      break;
    }
    ready = std::min(ready, found.secrets.back().begin);
  }
  std::string shown = with_secrets_marked(std::string_view(held_).substr(0, ready), found.secrets);
  held_.erase(0, ready);
  return shown;
}

// A process that is killed may stop in the middle of a secret.
std::string RedactingStream::finish() {
  if (held_.empty()) return {};
  constexpr std::string_view cut = "...";
  const std::string shown = secrets_.redact(std::exchange(held_, {}).append(cut));
  return shown.substr(0, shown.size() - (shown.ends_with(cut) ? cut.size() : 0));
}

}  // namespace parley
