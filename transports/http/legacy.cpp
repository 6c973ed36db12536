// What revisions before 2026-07-28 add to HTTP: sessions, the GET stream, resuming, and the HTTP+SSE transport.
#include <algorithm>

#include "client/base/text.hpp"
#include "transports/http/backoff.hpp"
#include "transports/http/http_transport.hpp"

namespace parley::internal {
namespace {

constexpr std::chrono::milliseconds acknowledgement_timeout{2000};
constexpr std::chrono::milliseconds get_stream_timeout{1000};
constexpr std::chrono::milliseconds endpoint_event_timeout{5000};
constexpr std::chrono::milliseconds last_messages_timeout{500};
constexpr std::chrono::milliseconds delete_timeout{1000};
constexpr std::chrono::seconds healthy_stream_time{5};
constexpr int most_failed_resumes = 3;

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

Async<> await_first_event(Transfer& stream) {
  const auto tells = [](const SseEvent& event) { return event.type == "endpoint" || event.type.empty(); };
  while (stream.running() && std::ranges::none_of(stream.events(), tells)) co_await stream.progress();
}

Async<> send_and_forget(HttpClient& client, HttpRequest request) { co_await try_to_open(client, request); }

Async<> until_no_one_way(Outbox& outbox) {
  while (outbox.has_one_way()) co_await outbox.one_way_gone().next();
}

}  // namespace

void HttpTransport::forget_session() {
  ready_timer_.stop();
  later([this] { listener_ = {}; });
}

bool HttpTransport::says_expired(const HttpRequest& request, Transfer& transfer) {
  const int status = transfer.head().status;
  if (request.session_id.empty() || (status != 404 && status != 400)) return false;
  const std::optional<ErrorBody> body = read_error_body(transfer.body());
  if (body && (body->error.code() == rpc_code::method_not_found || body->error.code() == rpc_code::invalid_params))
    return false;
  return status == 404 || lower_case(transfer.body()).find("session") != std::string::npos;
}

HttpRequest HttpTransport::session_request(Verb verb) const {
  return {.verb = verb,
          .revision = session_revision_,
          .session_id = session_id_,
          .effort = verb == Verb::get ? Effort::quiet : Effort::none};
}

Async<> HttpTransport::resume(PendingMessage& message, SsePosition position) {
  HttpRequest request = session_request(Verb::get);
  request.headers = message.headers;
  request.position = std::move(position);
  StreamBackoff backoff;
  bool fruitful = true;
  for (int failures = 0; failures < most_failed_resumes;) {
    co_await sleep_for(loop_, backoff.next(request.position.retry, failures == 0, fruitful));
    const HttpClient::Lease stream = co_await try_to_open(client_, request);
    fruitful = false;
    if (stream && stream->streaming()) {
      const std::size_t messages = co_await read_stream(*stream, &message);
      if (!message.awaited) co_return;
      fruitful = messages != 0;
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
  if (!session_revision_) return ready();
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
}

Async<> HttpTransport::wait_for_one_way(std::chrono::milliseconds timeout) {
  co_await ends_within(loop_, timeout, until_no_one_way(outbox_));
}

Async<> HttpTransport::listen() {
  co_await wait_for_one_way(acknowledgement_timeout);
  if (old_endpoint_) co_return announce_ready();
  ready_timer_.start(get_stream_timeout, [this] { announce_ready(); });
  HttpRequest request = session_request(Verb::get);
  StreamBackoff backoff;
  for (bool ever_opened = false;;) {
    const TimePoint began = loop_.now();
    HttpClient::Lease stream = co_await try_to_open(client_, request);
    announce_ready();
    const bool opened = stream && stream->streaming();
    // A server that refuses every GET must not cost a new token each time.
    request.effort = opened || ever_opened ? Effort::quiet : Effort::none;
    bool fruitful = false;
    std::optional<std::chrono::milliseconds> retry = request.position.retry;
    if (opened) {
      ever_opened = true;
      const std::size_t messages = co_await read_stream(*stream, nullptr);
      fruitful = messages != 0 || loop_.now() - began > healthy_stream_time;
      request.position = stream->position();
      retry = request.position.retry;
    } else if (stream && is_passing_status(stream->head().status)) {
      if (stream->retry_after()) retry = stream->retry_after();
    } else if (stream) {
      // At first, a 404 only means that the server has no route for GET.
      if (ever_opened && says_expired(request, *stream)) {
        receiver_->expired(std::nullopt);
      } else if (!request.position.last_id.empty()) {
        request.position.last_id.clear();
        continue;
      }
      co_return;
    }
    stream.reset();
    co_await sleep_for(loop_, backoff.next(retry, opened, fruitful));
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
  co_await ends_within(loop_, endpoint_event_timeout, await_first_event(*stream));
  const auto event = std::ranges::find(stream->events(), "endpoint", &SseEvent::type);
  if (event == stream->events().end()) co_return false;
  std::optional<Url> endpoint = Url::parse(trim_space(event->data), &client_.url());
  if (!endpoint || endpoint->origin != client_.url().origin)
    throw ConnectionError(concat(client_.url().name(), " wants messages sent to ",
                                 endpoint ? in_quotes(endpoint->name()) : "no URL", ", which is not its own origin"),
                          {.delivery = Delivery::not_sent, .http_status = stream->head().status});
  old_endpoint_ = std::move(endpoint);
  old_stream_ = read_old_stream(std::move(stream));
  old_stream_.start();
  co_return true;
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
  auto deleting = ends_within(loop_, delete_timeout, send_and_forget(client_, session_request(Verb::remove)));
  co_await deleting;
}

}  // namespace parley::internal
