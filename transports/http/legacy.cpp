// What revisions before 2026-07-28 add to HTTP: sessions, the GET stream, resuming, and the HTTP+SSE transport.
#include <algorithm>

#include "client/base/backoff.hpp"
#include "client/base/text.hpp"
#include "client/json/parse.hpp"
#include "transports/http/error_body.hpp"
#include "transports/http/http_transport.hpp"

namespace parley::internal {
namespace {

// Some servers never answer these two. Each wait allows a slow round trip, and then connecting goes on without.
constexpr std::chrono::milliseconds acknowledgement_timeout{2000};
constexpr std::chrono::milliseconds get_stream_timeout{1000};
// An old server sends the event at once. This only ends the wait on a stream of some other kind.
constexpr std::chrono::milliseconds endpoint_event_timeout{5000};
// Closing is a courtesy to the server, and must not hold up a program's exit.
constexpr std::chrono::milliseconds last_messages_timeout{500};
constexpr std::chrono::milliseconds delete_timeout{1000};
// A live server answers a ping at once, and the error that is in hand must not be lost to the call's timeout.
constexpr std::chrono::milliseconds session_check_timeout{5000};
// Rides out a restart of a gateway, and still fails the call within seconds.
constexpr int most_failed_resumes = 3;

/// For a stream that was opened at `now`: four tries a second at most, and two a minute for a server that is down.
Backoff stream_backoff(TimePoint now) {
  Backoff backoff(Backoff::Delay(250), Backoff::Delay(30'000));
  backoff.next(now);
  return backoff;
}

/// A server's `retry` holds exactly, unless it would make a tight loop.
/// https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#sending-messages-to-the-server
Backoff::Delay reopening_delay(Backoff& backoff, TimePoint now, std::optional<Backoff::Delay> retry, bool opened) {
  constexpr Backoff::Delay shortest_exact_retry{100};
  if (opened && retry >= shortest_exact_retry) return *retry;
  return std::max(backoff.next(now), retry.value_or(Backoff::Delay(0)));
}

/// Whether a response looks like that of a server that has forgotten the session. A request's own failure can too.
/// https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#session-management
bool suggests_expiry(Transfer& transfer) {
  const int status = transfer.head().status;
  if (status != 404 && status != 400) return false;
  const std::optional<ErrorBody> body = read_error_body(transfer.body());
  if (body && (body->error.code() == rpc_code::method_not_found || body->error.code() == rpc_code::invalid_params))
    return false;
  return status == 404 || lower_case(transfer.body()).find("session") != std::string::npos;
}

/// Whether a request was turned away just as a ping was, so that its response says nothing of its own.
bool same_refusal(const HttpRequest& request, Transfer& refused, Transfer& ping) {
  const std::optional<ErrorBody> first = read_error_body(refused.body());
  const std::optional<ErrorBody> second = read_error_body(ping.body());
  if (refused.head().status != ping.head().status || first.has_value() != second.has_value()) return false;
  if (!first) return true;
  return first->error.code() == second->error.code() &&
         (!first->answers(request.id) || first->error.message() == second->error.message());
}

/// Runs `work` for at most `timeout`, and says whether it ended. If so, what it threw is thrown.
Async<bool> ends_within(Loop& loop, std::chrono::milliseconds timeout, Async<> work) {
  Signal over;
  Timer timer(loop);
  timer.start(timeout, [&over] { over.raise(); });
  Async<> running = std::move(work);
  running.start([&over] { over.raise(); });
  co_await over;
  if (running.running()) co_return false;
  running.result();
  co_return true;
}

/// Whether asking again later could go better.
bool is_passing_status(int status) { return status == 408 || status == 409 || status == 429 || status >= 500; }

/// The response to a GET, or null if there was none.
Async<HttpClient::Lease> try_to_open(HttpClient& client, const HttpRequest& request) {
  try {
    co_return co_await client.open(request);
  } catch (const Error&) {
    co_return HttpClient::Lease();
  }
}

Async<> open_into(HttpClient& client, HttpRequest request, HttpClient::Lease& response) {
  response = co_await try_to_open(client, request);
}

Async<> until_no_one_way(Outbox& outbox) {
  while (outbox.has_one_way()) co_await outbox.one_way_gone().next();
}

}  // namespace

void HttpTransport::forget_session() {
  ready_timer_.stop();
  later([this] { listener_ = {}; });
}

void HttpTransport::note_capabilities(std::string_view initialize) {
  server_may_ask_ = !parse_first(std::string(initialize), {}).value["params"]["capabilities"].empty();
}

Async<HttpTransport::Expiry> HttpTransport::check_expiry(const HttpRequest& request, Transfer& refused) {
  if (request.session_id.empty() || !suggests_expiry(refused)) co_return Expiry::none;
  const HttpRequest ping{.body = harmless_request,
                         .headers = request.headers,
                         .revision = request.revision,
                         .session_id = request.session_id};
  HttpClient::Lease answer;
  auto asking = ends_within(loop_, session_check_timeout, open_into(client_, ping, answer));
  co_await asking;
  if (!answer || !suggests_expiry(*answer)) co_return Expiry::none;
  co_return request.repeatable || same_refusal(request, refused, *answer) ? Expiry::before_request
                                                                          : Expiry::after_request;
}

HttpRequest HttpTransport::session_request(Verb verb) const {
  return {.verb = verb,
          .revision = session_revision_,
          .session_id = session_id_,
          .effort = verb == Verb::get ? Effort::quiet : Effort::none};
}

Async<> HttpTransport::resume(PendingMessage& message, std::string session_id, SsePosition position) {
  HttpRequest request = session_request(Verb::get);
  request.session_id = std::move(session_id);
  request.headers = message.headers;
  request.position = std::move(position);
  Backoff backoff = stream_backoff(loop_.now());
  for (int failures = 0; failures < most_failed_resumes;) {
    co_await sleep_for(loop_, reopening_delay(backoff, loop_.now(), request.position.retry, failures == 0));
    const TimePoint began = loop_.now();
    const HttpClient::Lease stream = co_await try_to_open(client_, request);
    if (stream && stream->streaming()) {
      const std::size_t messages = co_await read_stream(*stream, &message);
      if (!message.awaited) co_return;
      if (messages != 0) backoff = stream_backoff(began);
      request.position = stream->position();
      failures = 0;
    } else {
      failures = stream && !is_passing_status(stream->head().status) ? most_failed_resumes : failures + 1;
    }
  }
  throw ConnectionError(
      concat("the response of ", client_.url().name(), " ended with no reply, and could not be resumed"));
}

void HttpTransport::when_ready(const std::function<void()>& ready) {
  if (!session_revision_) {
    ready();
    return;
  }
  on_ready_ = ready;
  later([this] {
    if (closing_) return;
    listener_ = listen();
    listener_.start();
  });
}

void HttpTransport::announce_ready() {
  ready_timer_.stop();
  if (on_ready_) later(std::exchange(on_ready_, nullptr));
  for (auto& listening : std::exchange(on_listening_, {})) later(std::move(listening));
}

void HttpTransport::when_listening(const std::function<void()>& listening) {
  if (ready_timer_.running()) {
    on_listening_.push_back(listening);
  } else {
    listening();
  }
}

Async<> HttpTransport::wait_for_one_way(std::chrono::milliseconds timeout) {
  co_await ends_within(loop_, timeout, until_no_one_way(outbox_));
}

Async<> HttpTransport::listen() {
  co_await wait_for_one_way(acknowledgement_timeout);
  if (old_endpoint_) {
    announce_ready();
    co_return;
  }
  ready_timer_.start(get_stream_timeout, [this] { announce_ready(); });
  HttpRequest request = session_request(Verb::get);
  if (!server_may_ask_ && on_ready_) {
    // The first call need not wait for this stream, nor for a connection.
    later(std::exchange(on_ready_, nullptr));
    request.new_connection = !http2_;
  }
  Backoff backoff = stream_backoff(loop_.now());
  for (bool ever_opened = false;;) {
    const TimePoint began = loop_.now();
    HttpClient::Lease stream = co_await try_to_open(client_, request);
    announce_ready();
    request.new_connection = false;
    const bool opened = stream && stream->streaming();
    // A server that refuses every GET must not cost a new token each time.
    request.effort = opened || ever_opened ? Effort::quiet : Effort::none;

    std::optional<std::chrono::milliseconds> retry = request.position.retry;
    if (opened) {
      ever_opened = true;
      const std::size_t messages = co_await read_stream(*stream, nullptr);
      if (messages != 0) backoff = stream_backoff(began);
      request.position = stream->position();
      retry = request.position.retry;
    } else if (stream && is_passing_status(stream->head().status)) {
      if (stream->retry_after()) retry = stream->retry_after();
    } else if (stream) {
      // At first, a 404 only means that the server has no route for GET.
      Expiry expiry = Expiry::none;
      if (ever_opened) expiry = co_await check_expiry(request, *stream);
      if (expiry != Expiry::none) {
        receiver_->expired(std::nullopt);
      } else if (!request.position.last_id.empty()) {
        request.position.last_id.clear();
        continue;
      }
      co_return;
    }
    stream.reset();
    co_await sleep_for(loop_, reopening_delay(backoff, loop_.now(), retry, opened));
  }
}

Async<bool> HttpTransport::open_old_stream() {
  const HttpRequest request{.verb = Verb::get, .effort = Effort::ask_person};
  HttpClient::Lease stream;
  try {
    stream = co_await client_.open(request);
  } catch (const ConnectionError&) {
    co_return false;
  }
  co_await ends_within(loop_, endpoint_event_timeout, until_first_event(*stream));
  if (find_endpoint_event(*stream) == nullptr) co_return false;
  adopt_old_stream(std::move(stream));
  co_return true;
}

Async<> HttpTransport::until_first_event(Transfer& stream) {
  for (;;) {
    std::erase_if(stream.events(),
                  [](const SseEvent& event) { return !event.type.empty() && event.type != "endpoint"; });
    if (!stream.running() || !stream.events().empty()) co_return;
    co_await stream.progress();
  }
}

const SseEvent* HttpTransport::find_endpoint_event(Transfer& stream) {
  const auto event = std::ranges::find(stream.events(), "endpoint", &SseEvent::type);
  return event != stream.events().end() ? &*event : nullptr;
}

void HttpTransport::adopt_old_stream(HttpClient::Lease stream) {
  const SseEvent* const event = find_endpoint_event(*stream);
  std::optional<Url> endpoint = Url::parse(trim_space(event->data), &client_.url());
  if (!endpoint || endpoint->origin != client_.url().origin)
    throw ConnectionError(concat(client_.url().name(), " wants messages sent to ",
                                 endpoint ? in_quotes(endpoint->name()) : "no URL", ", which is not its own origin"),
                          {.delivery = Delivery::not_sent, .http_status = stream->head().status});
  old_endpoint_ = std::move(endpoint);
  old_stream_ = read_old_stream(std::move(stream));
  old_stream_.start();
}

Async<> HttpTransport::read_old_stream(HttpClient::Lease stream) {
  co_await read_stream(*stream, nullptr);
  end(ConnectionError(concat("the event stream of ", client_.url().name(), " ended",
                             stream->completed() ? "" : ": " + stream->failure())));
}

Async<> HttpTransport::shut_down() {
  co_await wait_for_one_way(last_messages_timeout);
  listener_ = {};
  old_stream_ = {};
  if (session_id_.empty()) co_return;
  HttpClient::Lease ignored;
  auto deleting = ends_within(loop_, delete_timeout, open_into(client_, session_request(Verb::remove), ignored));
  co_await deleting;
}

}  // namespace parley::internal
