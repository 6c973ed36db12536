#include <atomic>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "client/json/parse.hpp"
#include "client/runtime/loop.hpp"
#include "parley/fields.hpp"
#include "parley/recording.hpp"
#include "toolkit/replay/detection.hpp"
#include "toolkit/replay/script.hpp"

namespace parley {
namespace internal {
namespace {

ConnectionError recorded_connection_error(const Json& json) {
  const auto number = [&](std::string_view key) {
    return json[key].fits_int() ? std::optional(static_cast<int>(json[key].as_int())) : std::nullopt;
  };
  return ConnectionError(json["cause"].string_or("the recorded connection ended"),
                         {.delivery = json["delivery"] == "not_sent" ? Delivery::not_sent : Delivery::outcome_unknown,
                          .exit_code = number("exitCode"),
                          .signal = number("signal"),
                          .http_status = number("httpStatus")});
}

std::exception_ptr recorded_error(const Json& json) {
  const std::string message(json["message"].string_or("the recorded request failed"));
  if (json["kind"] == "connection") return std::make_exception_ptr(recorded_connection_error(json));
  if (json["kind"] == "authorization") return std::make_exception_ptr(AuthorizationError(message));
  if (json["kind"] == "timeout") return std::make_exception_ptr(TimeoutError(message));
  return std::make_exception_ptr(ProtocolError(message));
}

UsageError replay_miss(std::string_view what, const Json& actual, const Json& nearest) {
  constexpr std::size_t longest = 350;  // Both requests then fit the one line of `what()`.
  const Json shown = without_detected_secrets(actual);
  return UsageError(concat("the recording has no ", what, "\n  wanted:  ", excerpt(signature_key(shown), longest),
                           "\n  nearest: ", excerpt(signature_key(nearest), longest)),
                    {{"wanted", shown}, {"nearest", nearest}});
}

class ReplayTransport : public Transport {
 public:
  ReplayTransport(Loop& loop, std::shared_ptr<const ReplayScript> script, std::shared_ptr<Receiver> receiver)
      : loop_(loop), script_(std::move(script)), receiver_(std::move(receiver)) {
    play({&script_->exchanges.front()});
  }

  void send(const Outgoing& outgoing) override {
    const Json message = parse_first(std::string(outgoing.text), {}).value;
    if (outgoing.method.empty()) {
      resume(message);
      return;
    }
    const Json signature = signature_of(message, script_->options);
    if (const RecordedExchange* exchange = take(signature, outgoing.repeatable)) {
      if (outgoing.id) live_ids_[exchange->message["id"].dump()] = *outgoing.id;
      play({exchange, outgoing.id, message["params"]["_meta"]["progressToken"]});
    } else if (outgoing.method == "server/discover") {
      // The session was recorded with a legacy revision pinned.
      const Json error = {{"code", rpc_code::method_not_found}, {"message", "not in the recording"}};
      deliver(Json{{"jsonrpc", "2.0"}, {"id", message["id"]}, {"error", error}}.dump());
    } else if (outgoing.method == "ping") {
      // Some clients ping by the clock, which no recording can foresee.
      deliver(Json{{"jsonrpc", "2.0"}, {"id", message["id"]}, {"result", {}}}.dump());
    } else if (outgoing.id) {
      const auto [nearest, same] = script_->nearest(signature);
      fail(*outgoing.id, replay_miss(same ? "further request like this" : "request like this", signature,
                                     nearest != nullptr ? nearest->signature : nullptr));
    }
  }

  void close() override { end(ConnectionError("the replay was closed")); }

 private:
  /// How far an exchange has been played, and for which request.
  struct Playback {
    const RecordedExchange* exchange = nullptr;
    std::optional<RequestId> id{};
    Json progress_token = nullptr;
    std::size_t next = 0;
  };

  /// Equal requests get their recorded answers in turn. A harmless one can then have the last answer again.
  const RecordedExchange* take(const Json& signature, bool repeatable) {
    const auto& index = script_->by_signature;
    auto found = index.find(signature_key(signature));
    if (found == index.end()) found = index.find(signature_key(without_detected_secrets(signature)));
    if (found == index.end()) {
      const auto [nearest, same] = script_->nearest(signature);
      if (!same) return nullptr;
      found = index.find(signature_key(nearest->signature));
    }
    const std::vector<std::size_t>& turns = found->second;
    const std::size_t turn = taken_[&turns]++;
    if (turn >= turns.size() && !repeatable) return nullptr;
    return &script_->exchanges[turns[std::min(turn, turns.size() - 1)]];
  }

  void play(Playback playback) {
    const std::vector<ServerAction>& actions = playback.exchange->actions;
    while (playback.next < actions.size()) {
      const ServerAction& action = actions[playback.next++];
      perform(action.event, playback);
      // A call's outcome waits for the client to answer the server's question, as it did when recorded.
      if (action.answer && action.event.value["method"] != "roots/list") {
        waiting_[action.event.value["id"].dump()] = playback;
        return;
      }
    }
  }

  void resume(const Json& reply) {
    const auto waiting = waiting_.extract(reply["id"].dump());
    if (waiting.empty()) return;
    const Playback& playback = waiting.mapped();
    const Json recorded = playback.exchange->actions[playback.next - 1].answer.value_or(nullptr);
    if (!playback.id || distance_between(recorded["result"], reply["result"]) == 0) {
      play(playback);
      return;
    }
    fail(*playback.id,
         replay_miss("such answer to the server's question", Json(reply).erase("id"), Json(recorded).erase("id")));
  }

  void perform(const RecordedEvent& event, const Playback& playback) {
    const Json& value = event.value;
    switch (event.kind) {
      case RecordedEvent::Kind::received:
        deliver(with_live_ids(value, playback).dump());
        break;
      case RecordedEvent::Kind::text:
        deliver(std::string(value.string_or({})));
        break;
      case RecordedEvent::Kind::failed:
        if (playback.id)
          post([id = *playback.id, value](Receiver& client) { client.failed(id, recorded_error(value)); });
        break;
      case RecordedEvent::Kind::expired:
        post([id = value["id"].is_null() ? std::nullopt : playback.id](Receiver& client) { client.expired(id); });
        break;
      case RecordedEvent::Kind::diagnostic:
        post([value](Receiver& client) {
          Diagnostic diagnostic{DiagnosticKind::transport};
          detail::Decoder().read(value, diagnostic, {});
          client.diagnostic(diagnostic);
        });
        break;
      case RecordedEvent::Kind::closed:
        end(recorded_connection_error(value));
        break;
      case RecordedEvent::Kind::oversized:
        post([head = oversized_head(value, playback),
              excess = value["memory"] == true ? Excess::memory : Excess::limit](Receiver& client) {
          client.oversized(head, "}", excess);
        });
        break;
      case RecordedEvent::Kind::sent:
        break;
    }
  }

  /// The start of a message, which tells the client as much as the recorded one did.
  static std::string oversized_head(const Json& recorded, const Playback& playback) {
    const bool has_id = playback.id && !recorded["id"].is_null();
    return concat(R"({"jsonrpc":"2.0",)", has_id ? concat(R"("id":)", std::to_string(*playback.id), ",") : "",
                  recorded["reply"] == true ? R"("result":)" : R"("method":)");
  }

  [[nodiscard]] Json with_live_ids(Json message, const Playback& playback) const {
    if (!message.contains("method") && !message["id"].is_null()) {
      // A reply to a request that is not being replayed must not pass for a reply to one that is.
      const Json& recorded = playback.exchange->message["id"];
      const bool ours = playback.id && (message["id"] == recorded || message["id"] == Json(recorded.dump()));
      message.set("id", ours ? *playback.id : -1);
    }
    if (message["params"].contains("progressToken"))
      message.set("params",
                  Json(message["params"])
                      .set("progressToken", playback.progress_token.is_null() ? -1 : playback.progress_token));
    for (const std::string_view part : {"params", "result"}) {
      const Json* recorded = message[part]["_meta"].find(subscription_id_key);
      if (recorded == nullptr) continue;
      const auto live = live_ids_.find(recorded->dump());
      const Json meta =
          Json(message[part]["_meta"]).set(subscription_id_key, live == live_ids_.end() ? -1 : live->second);
      message.set(part, Json(message[part]).set("_meta", meta));
    }
    return message;
  }

  void post(std::function<void(Receiver&)> job) {
    if (!ended_) loop_.post([receiver = receiver_, job = std::move(job)] { job(*receiver); });
  }
  void deliver(std::string text) {
    post([text = std::move(text)](Receiver& client) mutable { client.receive(std::move(text)); });
  }
  void fail(RequestId id, const UsageError& error) {
    post([id, error](Receiver& client) { client.failed(id, std::make_exception_ptr(error)); });
  }
  void end(const ConnectionError& why) {
    post([why](Receiver& client) { client.closed(why); });
    ended_ = true;
  }

  Loop& loop_;
  std::shared_ptr<const ReplayScript> script_;
  std::shared_ptr<Receiver> receiver_;
  std::map<const std::vector<std::size_t>*, std::size_t> taken_;
  std::map<std::string, Playback> waiting_;
  std::map<std::string, RequestId> live_ids_;
  bool ended_ = false;
};

struct ReplaySource {
  std::vector<ReplayScript> scripts;
  std::atomic<std::size_t> opened = 0;
};

}  // namespace
}  // namespace internal

Endpoint replay(const Recording& recording, const ReplayOptions& options) {
  const std::lock_guard lock(recording.log_->mutex);
  const auto source = std::make_shared<internal::ReplaySource>();
  source->scripts = internal::scripts_from(recording.log_->events, options);
  if (source->scripts.empty()) throw UsageError("the recording holds no connection");
  const auto open = [source](std::shared_ptr<Receiver> receiver, const Limits& /*limits*/) {
    const internal::ReplayScript* script = &source->scripts[source->opened++ % source->scripts.size()];
    return std::make_unique<internal::ReplayTransport>(
        *internal::Loop::current(), std::shared_ptr<const internal::ReplayScript>(source, script), std::move(receiver));
  };
  return {.name = "replay", .open = open, .http = recording.log_->http};
}

}  // namespace parley
