#include "parley/relay.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "client/base/known_streams.hpp"
#include "client/base/tail.hpp"
#include "client/base/text.hpp"
#include "client/json/parse.hpp"
#include "client/protocol/envelope.hpp"
#include "client/protocol/mirrored_headers.hpp"
#include "client/protocol/salvage.hpp"
#include "client/runtime/loop.hpp"
#include "parley/message_ends.hpp"
#include "parley/meta_keys.hpp"
#include "parley/methods.hpp"

namespace parley {
namespace internal {

/// What a transport needs of a session, worked out from a foreign client's messages. Apart from the queue of events, it
/// lives on its loop.
class RelayCore : public Receiver, public std::enable_shared_from_this<RelayCore> {
 public:
  RelayCore(Endpoint endpoint, const Limits& limits) : endpoint_(std::move(endpoint)), limits_(limits) {}

  // From any thread.
  void on_loop(std::function<void(RelayCore&)> job) {
    loop_->post([self = shared_from_this(), job = std::move(job)] {
      if (!self->ended_) job(*self);
    });
  }
  std::optional<RelayEvent> next(Duration timeout) {
    std::unique_lock lock(mutex_);
    if (!event_came_.wait_until(lock, Loop::after(Clock::now(), timeout), [&] { return !events_.empty(); }))
      return std::nullopt;
    RelayEvent event = std::move(events_.front());
    events_.pop_front();
    queued_bytes_ -= event.text.size();
    return event;
  }

  void receive(std::string text) override {
    on_loop([text = std::move(text)](RelayCore& self) mutable { self.from_server(std::move(text)); });
  }
  void closed(ConnectionError why) override {
    on_loop([why = std::make_exception_ptr(std::move(why))](RelayCore& self) { self.end(why); });
  }
  void failed(RequestId id, std::exception_ptr error) override {
    on_loop([id, error = std::move(error)](RelayCore& self) { self.fail(id, error); });
  }
  void oversized(std::string head, std::string tail, Excess /*excess*/) override {
    const auto error = std::make_exception_ptr(LimitError("a message", "message_bytes", limits_.message_bytes));
    if (const MessageEnds ends = read_message_ends(head, tail); ends.id) {
      failed(*ends.id, error);
    } else if (ends.is_reply && !tail.empty()) {
      // It could answer any request, and none may be left waiting.
      on_loop([error](RelayCore& self) { self.close(error); });
    }
  }
  void expired(std::optional<RequestId> /*refused*/) override {
    // Only the client can make a new session, and it does that by connecting again.
    on_loop(
        [](RelayCore& self) { self.close(std::make_exception_ptr(ConnectionError("the server forgot the session"))); });
  }
  void server_output(std::string text) override {
    on_loop([text = std::move(text)](RelayCore& self) { self.emit({RelayEvent::Kind::server_output, text}); });
  }
  void diagnostic(Diagnostic diagnostic) override {
    on_loop([message = std::move(diagnostic.message)](RelayCore& self) { self.problem(message); });
  }

  // On the loop.
  void open() {
    try {
      if (!endpoint_.open) throw UsageError("the endpoint is empty: get one from spawn or dial");
      transport_ = endpoint_.open(shared_from_this(), limits_);
    } catch (const Error&) {
      end(std::current_exception());
    }
  }

  void from_client(std::string text) {
    if (closing_) return;
    const Parsed parsed = parse(std::move(text));
    if (!parsed.error.empty()) {
      answer_with_error(nullptr, rpc_code::parse_error, parsed.error);
      return;
    }
    for (const Json& message : as_batch(parsed.value)) {
      if (message.is_object()) {
        pass_on(message);
      } else {
        answer_with_error(nullptr, rpc_code::invalid_request, "a message must be an object");
      }
    }
  }

  void close_when_answered(Duration longest_wait) {
    client_is_done_ = true;
    if (!closing_) give_up_.start(longest_wait, [this] { close(); });
    close_if_answered();
  }

 private:
  /// Where the ids that stand in for a client's strings begin: beyond any client's counter, and exact in JavaScript.
  static constexpr RequestId first_substitute_id = RequestId{1} << 40;

  struct Request {
    Json client_id;
    std::string method;
  };

  [[nodiscard]] Parsed parse(std::string text) const {
    return parse_first(std::move(text), {.max_depth = limits_.depth, .max_values = limits_.values});
  }
  static Json as_batch(const Json& value) { return value.is_array() ? value : Json::array({value}); }
  [[nodiscard]] bool refuses_tool(const Json& name) const {
    return endpoint_.allows_tool && !endpoint_.allows_tool(name.string_or({}));
  }
  [[nodiscard]] bool is_modern_over_http() const { return endpoint_.http && revision_ && is_modern(*revision_); }

  void pass_on(Json message) {
    const std::string method(message["method"].string_or({}));
    const Json params = message["params"];
    if (method == "tools/call" && refuses_tool(params["name"])) {
      answer_with_error(message["id"], rpc_code::invalid_params, "this tool is not allowed here");
      return;
    }
    if (method == "initialize") revision_.reset();
    if (const Json* named = params["_meta"].find(meta_key::revision)) revision_ = parse_revision(named->string_or({}));

    Outgoing outgoing{.text = {}, .method = method, .revision = revision_, .streams = is_known_stream(method)};
    if (method == "notifications/cancelled") {
      const auto known = ids_.find(params["requestId"].dump());
      if (known == ids_.end()) return;
      message.set("params", Json(params).set("requestId", known->second));
      release(known->second, false);
      // There, ending the response is the cancellation.
      if (is_modern_over_http()) return;
    } else if (!method.empty() && message.contains("id")) {
      const Json& id = message["id"];
      outgoing.id = id.fits_int() && !requests_.contains(id.as_int()) ? id.as_int() : next_substitute_id_++;
      requests_[*outgoing.id] = {id, method};
      ids_[id.dump()] = *outgoing.id;
      message.set("id", *outgoing.id);
    }
    transmit(message, outgoing);
    if (method == "notifications/initialized") transport_->when_ready([] {});
  }

  void transmit(const Json& message, Outgoing outgoing) {
    const auto table = method_table();
    const auto row = std::ranges::find_if(table, [&](const Method& each) {
      return each.name == outgoing.method && each.in(revision_.value_or(latest_legacy_revision));
    });
    const bool known = row != table.end();
    try {
      const Headers headers = routing_headers(message, known ? row->subject : "");
      const std::string text = message.dump();
      outgoing.text = text;
      outgoing.headers = headers;
      outgoing.repeatable = outgoing.method == "initialize" || (known && row->kind > MethodKind::effect);
      transport_->send(outgoing);
    } catch (const Error& error) {
      if (outgoing.id) {
        fail(*outgoing.id, std::current_exception());
      } else {
        problem(error.what());
      }
    }
  }

  /// A client on stdio sends none of the headers that mirror the body.
  [[nodiscard]] Headers routing_headers(const Json& message, std::string_view subject) const {
    if (!is_modern_over_http() || !message["method"].is_string()) return {};
    const Json& name = message["params"][subject];
    Headers headers{{"Mcp-Method", header_value(message["method"].as_string())}};
    if (name.is_string()) headers.push_back({"Mcp-Name", header_value(name.as_string())});
    if (const auto tool = input_schemas_.find(name.string_or({}));
        tool != input_schemas_.end() && message["method"] == "tools/call")
      MirroredArguments(tool->second).append(message["params"]["arguments"], headers);
    return headers;
  }

  void from_server(std::string text) {
    // Each further value on a line costs a copy of the rest.
    constexpr int most_values = 8;
    for (int values = 0; !text.empty(); ++values) {
      const std::size_t start = values < most_values ? find_message_start(text) : std::string::npos;
      if (start != 0) problem("the server sent text that is not a message: " + in_quotes(text.substr(0, start)));
      if (start == std::string::npos) return;
      text = pass_back_first(text.substr(start));
    }
  }

  /// Returns the text that follows the first value.
  std::string pass_back_first(std::string text) {
    const MessageEnds ends =
        read_message_ends(std::string_view(text).substr(0, salvage_bytes), last_bytes(text, salvage_bytes));
    Parsed parsed = parse(std::move(text));
    if (parsed.error.empty()) {
      for (const Json& message : as_batch(parsed.value)) pass_back(message);
      return std::move(parsed.rest);
    }
    const std::string complaint = concat("the server sent invalid JSON: ", parsed.error);
    if (ends.id) {
      fail(*ends.id, std::make_exception_ptr(ProtocolError(complaint)));
    } else {
      problem(complaint);
    }
    return {};
  }

  void pass_back(Json message) {
    if (!message.is_object()) return;
    for (const std::string_view part : {"params", "result"}) {
      const Json& meta = message[part]["_meta"];
      if (const Request* listen = find_request(meta[meta_key::subscription]))
        message.set(part, Json(message[part]).set("_meta", Json(meta).set(meta_key::subscription, listen->client_id)));
    }
    if (message.contains("method") || message["id"].is_null()) {
      emit({RelayEvent::Kind::message, message.dump()});
    } else if (const Request* request = find_request(message["id"])) {
      const RequestId id = *own_request_id(message["id"]);
      if (message["result"].is_object()) message.set("result", read_result(request->method, message["result"]));
      emit({RelayEvent::Kind::message, message.set("id", request->client_id).dump()});
      release(id, true);
    }
  }

  /// Learns what later requests need, and gives the result as the client may see it.
  Json read_result(std::string_view method, Json result) {
    if (method == "initialize") revision_ = parse_revision(result["protocolVersion"].string_or({}));
    if (method != "tools/list" || !result["tools"].is_array()) return result;
    Json allowed = Json::array();
    for (const Json& tool : result["tools"]) {
      if (refuses_tool(tool["name"])) continue;
      allowed.push_back(tool);
      if (is_modern_over_http()) input_schemas_[std::string(tool["name"].string_or({}))] = tool["inputSchema"];
    }
    return result.set("tools", allowed);
  }

  [[nodiscard]] const Request* find_request(const Json& id) const {
    const std::optional<RequestId> number = own_request_id(id);
    const auto found = number ? requests_.find(*number) : requests_.end();
    return found == requests_.end() ? nullptr : &found->second;
  }

  void release(RequestId id, bool answered) {
    ids_.erase(requests_.at(id).client_id.dump());
    requests_.erase(id);
    transport_->release(id, answered);
    close_if_answered();
  }

  void fail(RequestId id, const std::exception_ptr& thrown) {
    const Request* request = find_request(id);
    if (request == nullptr) return;
    try {
      std::rethrow_exception(endpoint_.secrets.redact_error(thrown));
    } catch (const RpcError& error) {
      answer_with_error(request->client_id, error.code(), error.message(), error.data());
    } catch (const Error& error) {
      const Json details = error.to_json();
      const std::string_view message = details["fullMessage"].string_or(error.what());
      // A legacy server may refuse the probe in any way, and the client goes on to `initialize`.
      if (request->method != "server/discover") problem(message);
      answer_with_error(request->client_id, rpc_code::internal_error, message);
    }
    release(id, false);
  }

  void answer_with_error(const Json& id, std::int64_t code, std::string_view message, const Json& data = nullptr) {
    Json error = {{"code", code}, {"message", message}};
    if (!data.is_null()) error.set("data", data);
    emit({RelayEvent::Kind::message, Json{{"jsonrpc", "2.0"}, {"id", id}, {"error", error}}.dump()});
  }
  void problem(std::string_view message) { emit({RelayEvent::Kind::problem, endpoint_.secrets.redact(message)}); }

  void emit(RelayEvent event) {
    std::unique_lock lock(mutex_);
    if (queued_bytes_ > limits_.receive_queue_bytes && event.kind != RelayEvent::Kind::closed) {
      lock.unlock();
      close(std::make_exception_ptr(
          LimitError("what the client has not read", "receive_queue_bytes", limits_.receive_queue_bytes)));
      return;
    }
    queued_bytes_ += event.text.size();
    events_.push_back(std::move(event));
    event_came_.notify_all();
  }

  void close_if_answered() {
    // These may stay unanswered for good.
    const auto open_ended = [](const auto& entry) {
      return entry.second.method == "server/discover" || is_known_stream(entry.second.method);
    };
    if (client_is_done_ && std::ranges::all_of(requests_, open_ended)) close();
  }

  void close(std::exception_ptr why = nullptr) {
    if (std::exchange(closing_, true)) return;
    failure_ = std::move(why);
    give_up_.stop();
    transport_->close();
  }

  /// The transport holds this object as its receiver, until it is destroyed here.
  void end(const std::exception_ptr& why) {
    ended_ = true;
    give_up_.stop();
    transport_.reset();
    const std::exception_ptr failure = closing_ ? failure_ : why;
    emit({.kind = RelayEvent::Kind::closed, .error = failure ? endpoint_.secrets.redact_error(failure) : nullptr});
    loop_->retire();
  }

  const Endpoint endpoint_;
  const Limits limits_;
  const std::shared_ptr<Loop> loop_ = Loop::create();
  Timer give_up_{*loop_};
  std::unique_ptr<Transport> transport_;
  std::optional<Revision> revision_;
  std::map<RequestId, Request> requests_;
  std::map<std::string, RequestId> ids_;  ///< By the client's id, as JSON text.
  RequestId next_substitute_id_ = first_substitute_id;
  std::map<std::string, Json, std::less<>> input_schemas_;
  std::exception_ptr failure_;
  bool client_is_done_ = false;
  bool closing_ = false;
  bool ended_ = false;

  std::mutex mutex_;
  std::condition_variable event_came_;
  std::deque<RelayEvent> events_;
  std::size_t queued_bytes_ = 0;
};

}  // namespace internal

Relay::Relay(Endpoint endpoint, const Limits& limits)
    : core_(std::make_shared<internal::RelayCore>(std::move(endpoint), limits)) {
  core_->on_loop(&internal::RelayCore::open);
}

Relay::~Relay() { close(); }

void Relay::send(std::string message) const {
  core_->on_loop(
      [message = std::move(message)](internal::RelayCore& core) mutable { core.from_client(std::move(message)); });
}

std::optional<RelayEvent> Relay::next(Duration timeout) const { return core_->next(timeout); }

void Relay::close(Duration longest_wait) const {
  core_->on_loop([longest_wait](internal::RelayCore& core) { core.close_when_answered(longest_wait); });
}

}  // namespace parley
