#include "transports/http/http_transport.hpp"

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "transports/http/error_body.hpp"

namespace parley::internal {
namespace {

// A stream that ends within this time of its reply leaves its connection for the next request.
constexpr std::chrono::milliseconds stream_end_timeout{250};
// Nobody waits for these, so only the timeout frees their connections. A reply may be large, and is worth more.
constexpr std::chrono::seconds notification_timeout{10};
constexpr std::chrono::seconds reply_timeout{60};

bool looks_like_json(std::string_view text) {
  text = trim_space(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  return text.starts_with('{') || text.starts_with('[');
}

/// Whether `initialize` failed as it does on a server of revision 2024-11-05, which never reads that POST.
bool may_be_old_server(const PendingMessage& message, Transfer& transfer) {
  const int status = transfer.head().status;
  if (message.method != "initialize" || (status != 400 && status != 404 && status != 405)) return false;
  const std::optional<ErrorBody> body = read_error_body(transfer.body());
  return !body || (!body->answers(message.id) && body->error.code() != rpc_code::unsupported_revision);
}

}  // namespace

HttpTransport::HttpTransport(Loop& loop, std::shared_ptr<const Remote> remote, std::shared_ptr<Receiver> receiver,
                             const Limits& limits)
    : loop_(loop),
      receiver_(std::move(receiver)),
      try_sse_first_(remote->try_sse_first),
      http2_(remote->route.http2),
      client_(loop, remote, limits.message_bytes, [this](bool waiting) { count_person(waiting); }),
      outbox_(loop, remote->max_requests, limits.send_queue_bytes,
              [this](PendingMessage& message) { return carry(message); }) {}

void HttpTransport::send(const Outgoing& outgoing) {
  if (closing_) throw ConnectionError("the connection is closed", {.delivery = Delivery::not_sent});
  check_headers(outgoing.headers);
  const bool in_session = has_sessions(outgoing);
  // Without sessions, closing the request's stream is what cancels it.
  if (!in_session && outgoing.method == "notifications/cancelled") return;
  if (outgoing.method == "initialize") {
    forget_session();
    note_capabilities(outgoing.text);
  }
  if (in_session && outgoing.revision) session_revision_ = outgoing.revision;
  outbox_.add(outgoing);
}

void HttpTransport::release(RequestId id, bool answered) {
  PendingMessage* const message = outbox_.take_awaited(id);
  if (message == nullptr) return;
  if (!answered || !message->started) {
    outbox_.drop(*message);
    return;
  }
  message->deadline.start(stream_end_timeout, [this, message] { outbox_.drop(*message); });
}

Async<> HttpTransport::carry(PendingMessage& message) {
  if (!message.id) {
    message.deadline.start(message.method.empty() ? reply_timeout : notification_timeout,
                           [this, &message] { outbox_.drop(message); });
  }
  try {
    if (std::exchange(try_sse_first_, false)) co_await open_old_stream();
    if (old_endpoint_ && !message.in_session) throw ConnectionError("the server speaks only HTTP+SSE");
    for (;;) {
      const HttpRequest request = request_for(message);
      HttpClient::Lease transfer = co_await client_.open(request);
      if (transfer->head().ok()) {
        if (message.id) co_await take_success(message, request, transfer);
        co_return;
      }
      const Expiry expiry = co_await check_expiry(request, *transfer);
      if (expiry == Expiry::before_request && message.id) {
        if (message.awaited) receiver_->expired(message.id);
        co_return;
      }
      if (expiry != Expiry::none && !closing_ && request.session_id == session_id_) receiver_->expired(std::nullopt);
      if (expiry == Expiry::before_request) co_return;
      bool again = !old_endpoint_ && may_be_old_server(message, *transfer);
      if (again) again = co_await open_old_stream();
      if (!again) take_error(message, *transfer);
    }
  } catch (const Error&) {
    fail(message, std::current_exception());
  } catch (const std::exception& error) {
    fail(message, std::make_exception_ptr(ConnectionError(error.what())));
  }
}

HttpRequest HttpTransport::request_for(const PendingMessage& message) const {
  const bool legacy = message.in_session && message.method != "initialize";
  return {.url = old_endpoint_ ? &*old_endpoint_ : nullptr,
          .body = message.text,
          .headers = message.headers,
          .revision = message.revision,
          .session_id = legacy ? session_id_ : std::string(),
          .repeatable = message.repeatable,
          .effort = message.id ? Effort::ask_person : Effort::quiet,
          .id = message.id};
}

Async<> HttpTransport::take_success(PendingMessage& message, const HttpRequest& request, HttpClient::Lease& transfer) {
  const bool initializing = message.method == "initialize";
  if (initializing && !message.dropped) session_id_ = transfer->head().session_id;
  if (transfer->streaming() && !old_endpoint_ && (initializing || message.method == "server/discover")) {
    // An old server's route may answer any verb with its stream.
    co_await until_first_event(*transfer);
    if (find_endpoint_event(*transfer) != nullptr) {
      transfer.reset();
      const bool opened = co_await open_old_stream();
      if (!opened || !initializing) throw ConnectionError(concat(client_.url().name(), " answered as HTTP+SSE does"));
      const HttpRequest again = request_for(message);
      transfer = co_await client_.open(again);
      if (!transfer->head().ok()) take_error(message, *transfer);
    }
  }
  if (transfer->streaming()) co_await read_stream(*transfer, &message);
  // What was labelled as a stream may have turned out to be JSON.
  if (!transfer->streaming()) {
    take_body(message, *transfer);
  } else if (message.awaited && !old_endpoint_) {
    if (transfer->position().last_id.empty() || !message.in_session) throw no_reply(*transfer);
    co_await resume(message, initializing ? session_id_ : request.session_id, transfer->position());
  }
}

void HttpTransport::take_body(PendingMessage& message, Transfer& transfer) {
  if (old_endpoint_) return;
  if (transfer.too_large()) throw client_.too_large();
  std::string& body = transfer.body();
  if (!transfer.completed() || trim_space(body).empty()) throw no_reply(transfer);
  if (!looks_like_json(body)) throw client_.status_error(transfer, " with something that is not JSON");
  // Kept aside in case the client cannot match it to the request. Real replies are seldom errors, or this short.
  constexpr std::size_t longest_stray_error = 1024;
  std::array<char, longest_stray_error> start;  // NOLINT(*-member-init)
  const std::size_t kept = body.copy(start.data(), start.size());
  receiver_->receive_during(*message.id, std::move(body));
  if (!message.awaited) return;
  body.assign(start.data(), kept);
  if (const std::optional<ErrorBody> stray = read_error_body(body)) throw stray->error;
  throw client_.status_error(transfer, " with JSON that is no reply to the request");
}

void HttpTransport::take_error(PendingMessage& message, Transfer& transfer) {
  const int status = transfer.head().status;
  const std::optional<ErrorBody> body = read_error_body(transfer.body());
  if (!body || status / 100 != 4 || status == 429) throw client_.status_error(transfer);
  if (body->answers(message.id)) receiver_->receive(std::move(transfer.body()));
  throw body->error;
}

void HttpTransport::fail(PendingMessage& message, const std::exception_ptr& error) {
  if (message.awaited) {
    outbox_.take_awaited(*message.id);
    receiver_->failed(*message.id, error);
    return;
  }
  if (message.id || closing_) return;
  try {
    std::rethrow_exception(error);
  } catch (const Error& cause) {
    const std::string_view what = message.method.empty() ? std::string_view("a reply") : message.method;
    receiver_->diagnostic({DiagnosticKind::transport, concat("the server did not take ", what, ": ", cause.what())});
  }
}

/// Hands over a stream's messages until it ends, and counts them. `message` is the request that it answers, if any.
Async<std::size_t> HttpTransport::read_stream(Transfer& transfer, PendingMessage* message) {
  for (std::size_t count = 0;;) {
    for (SseEvent& event : transfer.events()) {
      if (!event.type.empty()) continue;
      if (event.oversized && message != nullptr) throw client_.too_large();
      ++count;
      if (event.oversized) {
        receiver_->oversized(std::move(event.data), std::move(event.tail), Excess::limit);
      } else if (message != nullptr) {
        receiver_->receive_during(*message->id, std::move(event.data));
      } else {
        receiver_->receive(std::move(event.data));
      }
    }
    transfer.events().clear();
    if (!transfer.running()) co_return count;
    co_await transfer.progress();
  }
}

ConnectionError HttpTransport::no_reply(const Transfer& transfer) const {
  return ConnectionError(concat("the response of ", client_.url().name(), " ended with no reply",
                                transfer.completed() ? "" : ": " + transfer.failure()));
}

void HttpTransport::later(std::function<void()> job) {
  loop_.defer([self = self_, job = std::move(job)] {
    if (*self != nullptr) job();
  });
}

void HttpTransport::count_person(bool waiting) {
  const bool was_waiting = people_ != 0;
  people_ = waiting ? people_ + 1 : people_ - 1;
  if (was_waiting != (people_ != 0)) later([this, waiting] { receiver_->waiting_for_person(waiting); });
}

void HttpTransport::close() {
  if (std::exchange(closing_, true)) return;
  outbox_.drop_requests();
  later([this] {
    closer_ = shut_down();
    closer_.start([this] { end(ConnectionError("the connection is closed")); });
  });
}

void HttpTransport::end(ConnectionError why) {
  if (std::exchange(ended_, true)) return;
  closing_ = true;
  outbox_.drop_requests();
  loop_.defer([receiver = receiver_, why = std::move(why)] { receiver->closed(why); });
  if (on_ready_) loop_.defer(std::exchange(on_ready_, nullptr));
}

}  // namespace parley::internal
