#include <algorithm>
#include <atomic>

#include "client/base/ascii.hpp"
#include "client/json/parse.hpp"
#include "parley/fields.hpp"
#include "parley/message_ends.hpp"
#include "parley/recording.hpp"
#include "toolkit/replay/detection.hpp"
#include "toolkit/replay/event_log.hpp"
#include "toolkit/replay/forwarding_receiver.hpp"

namespace parley {
namespace internal {
namespace {

/// What is kept out of the recording of one endpoint.
struct RecordedSecrets {
  Secrets of_endpoint;
  Secrets others;  ///< Those in the options, in calls' headers, and detected in messages.
  bool detect = true;

  [[nodiscard]] Json redact(const Json& value) const {
    const Json known = of_endpoint.redact_json(value);
    Json clean = detect ? without_detected_secrets(known, others) : others.redact_json(known);
    // A replay pairs requests and replies by their ids, which may look like a short secret.
    if (value["id"].is_integer()) clean.set("id", value["id"]);
    return clean;
  }
};

/// Writes down what the server's side of one connection does, and passes it on.
class RecordingReceiver : public ForwardingReceiver {
 public:
  using Kind = RecordedEvent::Kind;

  RecordingReceiver(std::shared_ptr<Receiver> client, std::shared_ptr<EventLog> log, RecordedSecrets secrets)
      : ForwardingReceiver(std::move(client)), log_(std::move(log)), secrets_(std::move(secrets)) {
    const std::lock_guard lock(log_->mutex);
    connection_ = ++log_->connections;
  }

  void sending(const Outgoing& message) {
    // The protocol's own headers only mirror the body.
    for (const auto& [name, value] : message.headers)
      if (!lower_case(name).starts_with("mcp-")) secrets_.others.add_setting(name, value);
    if (const Parsed parsed = parse_first(std::string(message.text), {}); parsed.value.is_object())
      add(Kind::sent, parsed.value);
  }
  void closing() noexcept { closing_ = true; }

  void receive(std::string text) override {
    add_received(text);
    ForwardingReceiver::receive(std::move(text));
  }
  void receive_during(RequestId request, std::string text) override {
    add_received(text);
    ForwardingReceiver::receive_during(request, std::move(text));
  }
  void closed(ConnectionError why) override {
    if (!closing_) add(Kind::closed, without_output(why));
    ForwardingReceiver::closed(std::move(why));
  }
  void failed(RequestId id, std::exception_ptr error) override {
    add_failure(id, error);
    ForwardingReceiver::failed(id, std::move(error));
  }
  void expired(std::optional<RequestId> refused) override {
    add(Kind::expired, {{"id", to_json(refused)}});
    ForwardingReceiver::expired(refused);
  }
  void diagnostic(Diagnostic diagnostic) override {
    add(Kind::diagnostic, to_json(diagnostic));
    ForwardingReceiver::diagnostic(std::move(diagnostic));
  }
  void oversized(std::string head, std::string tail, Excess excess) override {
    // Nothing of the text is kept, because a secret that it cuts in two could not be redacted. The transport may report
    // one message twice, the second time with its tail.
    const MessageEnds ends = read_message_ends(head, tail);
    const bool is_new = ends.id ? last_oversized_.exchange(*ends.id) != *ends.id : !tail.empty();
    if (is_new)
      add(Kind::oversized, {{"id", to_json(ends.id)}, {"reply", ends.is_reply}, {"memory", excess == Excess::memory}});
    ForwardingReceiver::oversized(std::move(head), std::move(tail), excess);
  }

  void add_failure(RequestId id, const std::exception_ptr& thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      add(Kind::failed, without_output(error).set("id", id));
    }
  }

 private:
  static Json without_output(const Error& error) {
    Json json = error.to_json().erase("stderr").erase("httpBody").erase("searchPath").erase("fullMessage");
    return json.contains("cause") ? json.erase("message") : json;
  }

  /// Adds a message or a batch. False when the text is neither.
  bool add_messages(const std::string& text) {
    const Parsed parsed = parse_first(std::string(text), {});
    const Json messages = parsed.value.is_array() ? parsed.value : Json::array({parsed.value});
    if (!parsed.error.empty() || messages.empty() || !std::ranges::all_of(messages, &Json::is_object)) return false;
    for (const Json& message : messages) add(Kind::received, message);
    if (!parsed.rest.empty()) add(Kind::text, parsed.rest);
    return true;
  }

  void add(Kind kind, const Json& value) {
    Json clean = secrets_.redact(value);
    const std::lock_guard lock(log_->mutex);
    log_->events.push_back({connection_, kind, std::move(clean)});
  }

  void add_received(const std::string& text) {
    if (add_messages(text)) return;
    // A banner may stand directly in front of a message.
    const std::size_t start = text.find("{\"");
    const bool found = start != std::string::npos && add_messages(text.substr(start));
    add(Kind::text, found ? text.substr(0, start) : text);
  }

  std::shared_ptr<EventLog> log_;
  RecordedSecrets secrets_;
  std::uint64_t connection_ = 0;
  std::atomic<RequestId> last_oversized_ = -1;
  std::atomic<bool> closing_ = false;
};

class RecordingTransport : public Transport {
 public:
  RecordingTransport(std::unique_ptr<Transport> inner, std::shared_ptr<RecordingReceiver> recorder)
      : inner_(std::move(inner)), recorder_(std::move(recorder)) {}

  void send(const Outgoing& message) override {
    const std::shared_ptr recorder = recorder_;
    recorder->sending(message);
    try {
      inner_->send(message);
    } catch (const Error&) {
      if (message.id) recorder->add_failure(*message.id, std::current_exception());
      throw;
    }
  }
  void close() override {
    recorder_->closing();
    inner_->close();
  }
  void release(RequestId id, bool answered) override { inner_->release(id, answered); }
  void when_ready(const std::function<void()>& ready) override { inner_->when_ready(ready); }
  void when_listening(const std::function<void()>& listening) override { inner_->when_listening(listening); }
  [[nodiscard]] bool has_unread() const override { return inner_->has_unread(); }

 private:
  std::unique_ptr<Transport> inner_;
  std::shared_ptr<RecordingReceiver> recorder_;
};

}  // namespace
}  // namespace internal

Endpoint record(Endpoint endpoint, const Recording& recording, RecordOptions options) {
  const internal::RecordedSecrets secrets{endpoint.secrets, Secrets(), options.detect_secrets};
  for (const std::string& secret : options.secrets)
    if (!secret.empty() && !secrets.others.add(secret))
      throw UsageError("one of `RecordOptions::secrets` is too short or too common to be told from other text");
  const std::lock_guard lock(recording.log_->mutex);
  recording.log_->http = endpoint.http;
  endpoint.open = [open = std::move(endpoint.open), log = recording.log_, secrets](std::shared_ptr<Receiver> receiver,
                                                                                   const Limits& limits) {
    const auto recorder = std::make_shared<internal::RecordingReceiver>(std::move(receiver), log, secrets);
    return std::make_unique<internal::RecordingTransport>(open(recorder, limits), recorder);
  };
  return endpoint;
}

}  // namespace parley
