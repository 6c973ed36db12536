// A channel's receiving half.
#include <algorithm>
#include <array>

#include "client/base/tail.hpp"
#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "client/json/parse.hpp"
#include "client/protocol/salvage.hpp"
#include "client/session/channel.hpp"

namespace parley::internal {
namespace {

// Each further value on a line costs a copy of the rest.
constexpr int most_values_on_a_line = 8;

/// One end of a text, saved before parsing in place destroys it.
class SavedEnd {
 public:
  explicit SavedEnd(std::string_view text) noexcept : size_(text.copy(bytes_.data(), bytes_.size())) {}
  operator std::string_view() const noexcept { return {bytes_.data(), size_}; }

 private:
  std::array<char, salvage_bytes> bytes_;
  std::size_t size_;
};

std::optional<Diagnostic> repair_of(const Parsed& parsed) {
  using enum DiagnosticKind;
  if (parsed.invalid_utf8) return Diagnostic{invalid_text, "a message holds invalid UTF-8"};
  if (parsed.lone_surrogate) return Diagnostic{invalid_text, "a message holds half of a surrogate pair"};
  if (parsed.non_finite) return Diagnostic{non_finite_number, "a message holds NaN or Infinity, which is not JSON"};
  return std::nullopt;
}

std::exception_ptr error_of(const Parsed& parsed, std::string_view head, const Limits& limits) {
  if (parsed.too_deep) return std::make_exception_ptr(LimitError("a message's nesting", "depth", limits.depth));
  if (parsed.too_many) return std::make_exception_ptr(LimitError("the values in a message", "values", limits.values));
  return std::make_exception_ptr(
      ProtocolError(concat("the server sent invalid JSON, starting ", in_quotes(head), ". At byte ",
                           std::to_string(parsed.offset), ": ", parsed.error)));
}

Diagnostic noise_of(std::string_view text) {
  return {DiagnosticKind::noise, "the server sent text that is not a message: " + in_quotes(text)};
}

}  // namespace

void Channel::receive(std::string&& text, std::optional<RequestId> cause) {
  cause_ = cause;
  observers_.trace(Direction::received, text);
  for (int values = 0; is_open() && (values == 0 || !text.empty()); ++values) {
    const std::size_t start = values < most_values_on_a_line ? find_message_start(text) : std::string::npos;
    if (start != 0) {
      tolerate(noise_of(std::string_view(text).substr(0, start)));
      if (start == std::string::npos || !is_open()) return;
      text.erase(0, start);
    }
    receive_first(text);
  }
}

void Channel::receive_first(std::string& text) {
  const Limits& limits = observers_.options().limits;
  const SavedEnd head(text);
  const SavedEnd tail(last_bytes(text, salvage_bytes));
  if (text.size() > limits.message_bytes) {
    oversized(head, tail, Excess::limit);
    text.clear();
    return;
  }
  const Parsed parsed = parse_first(std::move(text), {.max_depth = limits.depth, .max_values = limits.values});
  if (parsed.too_large) {
    oversized(head, tail, Excess::memory);
  } else if (!parsed.error.empty()) {
    unreadable(head, tail, error_of(parsed, head, limits));
  } else if (!parsed.value.is_array()) {
    receive_value(parsed.value, parsed);
  }
  for (const Json& batched : parsed.value)
    if (is_open()) receive_value(batched, parsed);
  text = parsed.rest;
}

void Channel::receive_value(const Json& message, const Parsed& parsed) {
  const Envelope parts = read_envelope(message);
  if (parts.method == nullptr) {
    receive_reply(message, parts, parsed);
    return;
  }
  if (auto repair = repair_of(parsed)) tolerate(std::move(*repair));
  if (!is_open()) return;
  if (parts.id != nullptr && (parts.id->is_string() || parts.id->is_integer())) {
    listener_->on_request(*parts.id, parts.method->as_string(), message["params"], cause_);
  } else {
    listener_->on_notification(parts.method->as_string(), message["params"]);
  }
}

void Channel::receive_reply(const Json& message, const Envelope& parts, const Parsed& parsed) {
  const bool has_outcome = parts.result != nullptr || parts.error != nullptr;
  std::optional<RequestId> id = parts.id != nullptr ? own_request_id(*parts.id) : std::nullopt;
  if (!parts.has_version && !(id && has_outcome)) {
    tolerate(noise_of(message.dump()));
    return;
  }

  // A server that cannot read a request cannot name it. Other errors without an id may answer a notification.
  const bool unread = parts.error != nullptr && (!revision_ || (*parts.error)["code"] == rpc_code::parse_error);
  if (!id && unread && pending_.size() == 1) id = pending_.begin()->first;
  if (!id) {
    tolerate({DiagnosticKind::malformed_message, "a reply names no request: " + excerpt(message.dump(), 300)});
  } else if (!has_outcome) {
    end(*id, {}, std::make_exception_ptr(ProtocolError("the reply has neither a result nor an error")));
  } else {
    std::optional<Diagnostic> fault = repair_of(parsed);
    if (!parts.has_version) fault = {DiagnosticKind::malformed_message, R"(a reply lacks "jsonrpc": "2.0")"};
    if (fault) observers_.diagnostic(*fault);
    end(*id, parts, fault ? observers_.strict_error(*fault) : nullptr);
  }
}

void Channel::oversized(std::string_view head, std::string_view tail, Excess excess) {
  const std::size_t limit = observers_.options().limits.message_bytes;
  unreadable(head, tail,
             excess == Excess::limit ? std::make_exception_ptr(LimitError("a message", "message_bytes", limit))
                                     : std::make_exception_ptr(ProtocolError("a message did not fit in memory")));
}

void Channel::unreadable(std::string_view head, std::string_view tail, const std::exception_ptr& why) {
  const Salvaged found = salvage(head.substr(std::min(find_message_start(head), head.size())), tail);
  if (found.is_reply && found.id) {
    end(*found.id, {}, why);
  } else if (tail.empty()) {
    // The end, which may name the request, is yet to come.
  } else if (found.is_reply && !pending_.empty()) {
    // It could answer any of them, and none may be left waiting.
    fail_all(why);
  } else {
    tolerate({found.is_reply ? DiagnosticKind::malformed_message : DiagnosticKind::noise, message_of(why)});
  }
}

}  // namespace parley::internal
