#include "client/session/feeds.hpp"

namespace parley::internal {
namespace {

/// How the first attempt went, for the call that waits to hand out the subscription.
struct FeedOpening {
  Signal settled;
  std::exception_ptr failure;
};

struct FeedParts {
  std::shared_ptr<Subscriber> subscriber;
  std::shared_ptr<Feed> feed;
  std::shared_ptr<FeedOpening> opening;
  CallOptions each_request;
};

/// Sends a feed's requests, one after another, inside an operation that lasts as long as the subscription.
class FeedRun final : public FeedContext {  // NOLINT(*-virtual-class-destructor)
 public:
  FeedRun(Operation& operation, FeedParts parts)
      : FeedContext(operation),
        running_(operation),
        session_(operation.session()),
        parts_(std::move(parts)),
        subscriber_(*parts_.subscriber),
        silence_(session_.loop()) {}

  Async<> until_ended() {
    try {
      for (;;) co_await take_step();
    } catch (...) {
      failure_ = std::current_exception();
    }
    if (subscriber_.state == Subscriber::State::opening) {
      parts_.opening->failure = failure_;
      parts_.opening->settled.raise();
    } else {
      session_.subscriptions().stop(subscriber_, reason_, message_of(failure_), failure_);
    }
  }

  void confirm() override {
    subscriber_.active = true;
    if (std::exchange(subscriber_.state, Subscriber::State::open) == Subscriber::State::opening)
      parts_.opening->settled.raise();
  }

  bool deliver(Job callback, const Json& held) override {
    auto run = [subscriber = parts_.subscriber, callback = std::move(callback)] { subscriber->scope.run(callback); };
    // Events of one poll share its message, so each counts for its own part of it only.
    return session_.observers().notify(std::move(run), held.dump().size());
  }

  void expect_message_within(Duration limit) override { longest_silence_ = limit; }
  void restart() override { restarting_ = true; }

 private:
  Async<> take_step() {
    const FeedRequest request = parts_.feed->next();
    const Duration delay = std::max(request.delay, std::exchange(pause_, Duration(0)));
    // Even a wait of no time lets the loop turn, which a run of cached results would not.
    co_await sleep_for(session_.loop(), delay);
    try {
      if (request.method.streams) {
        co_await stream(request);
        back_off();
      } else {
        co_await ask(request);
      }
    } catch (const ConnectionError& error) {
      if (!survives(error)) throw;
      pause_ = std::max<Duration>(pause_, error.facts().retry_after.value_or(std::chrono::seconds(0)));
    } catch (const TimeoutError& error) {
      if (!survives(error)) throw;
    } catch (const RpcError& error) {
      if (failure_) throw;
      parts_.feed->on_error(error, *this);
      back_off();
    }
  }

  void back_off() { pause_ = subscriber_.backoff.next(session_.loop().now()); }

  /// Whether the subscription goes on after a request was lost.
  bool survives(const Error& error) {
    if (failure_ || subscriber_.state == Subscriber::State::opening) return false;
    if (subscriber_.state == Subscriber::State::open)
      session_.subscriptions().stop(subscriber_, SubscriptionEnd::Reason::connection_lost, error.what(),
                                    std::current_exception());
    back_off();
    return true;
  }

  Async<> ask(FeedRequest request) {
    CallOptions options = parts_.each_request;
    options.bypass_cache = options.bypass_cache || request.bypass_cache;
    ExtensionRequest asked{request.method, request.params, !request.method.entries.empty(), request.input_schema};
    Call<Json> call(launch(session_.shared_from_this(), request.method.name, std::move(options),
                           Operation::Role::background, fetch_extension, std::move(asked)));
    const Json result = co_await result_of(session_.loop(), call);
    hand_to_feed([&] { parts_.feed->on_result(result, *this); });
    if (failure_) std::rethrow_exception(failure_);
  }

  Async<> stream(FeedRequest request) {
    co_await session_.until_connected(running_);
    const Method row = row_of(request.method);
    ToolDefinition definition(Json{{"inputSchema", request.input_schema}});
    RequestDetails details;
    details.tool = &definition;
    const std::uint64_t epoch = session_.epoch();
    const OnExit leave([this] { leave_stream(); });
    send_request(
        running_, session_.gate().admit(row), request.params, details, subscriber_.stream,
        [this] { subscriber_.changed.raise(); }, ReplyForm::stream);
    session_.subscriptions().stream_opened(subscriber_);
    subscriber_.on_streamed = [this](std::string_view method, const Json& params) { on_streamed(method, params); };
    longest_silence_ = parts_.each_request.idle_timeout.value_or(session_.options().idle_timeout);
    restart_silence();
    while (!subscriber_.stream->ended() && !failure_ && !restarting_ && silence_.running())
      co_await subscriber_.changed;

    if (failure_) {
      reason_ = SubscriptionEnd::Reason::server_ended;
      std::rethrow_exception(failure_);
    }
    if (restarting_) co_return;
    if (!subscriber_.stream->ended()) throw TimeoutError(concat(row.name, " has fallen silent"));
    if (subscriber_.stream->expired()) session_.expire(epoch);
    const Json result = subscriber_.stream->result(row.name);
    hand_to_feed([&] { parts_.feed->on_result(result, *this); });
    if (failure_) std::rethrow_exception(failure_);
    if (subscriber_.state == Subscriber::State::opening)
      throw ProtocolError(concat("the server ended ", row.name, " without confirming it"));
  }

  void leave_stream() {
    silence_.stop();
    restarting_ = false;
    subscriber_.on_streamed = nullptr;
    session_.subscriptions().drop_stream(subscriber_);
  }

  void restart_silence() {
    silence_.start(longest_silence_, [this] { subscriber_.changed.raise(); });
  }

  void on_streamed(std::string_view method, const Json& params) {
    if (method == "notifications/cancelled") {
      restart();
    } else {
      hand_to_feed([&] { parts_.feed->on_notification(method, params, *this); });
    }
    restart_silence();
    if (failure_ || restarting_) subscriber_.changed.raise();
  }

  /// What the feed itself throws is final, whatever its class.
  void hand_to_feed(const Job& step) {
    try {
      step();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  Operation& running_;
  Session& session_;
  const FeedParts parts_;
  Subscriber& subscriber_;
  Timer silence_;
  Duration longest_silence_{};
  Duration pause_{};
  bool restarting_ = false;
  std::exception_ptr failure_;
  SubscriptionEnd::Reason reason_ = SubscriptionEnd::Reason::refused;
};

Async<> run_feed(Operation& operation, FeedParts parts) {
  FeedRun run(operation, std::move(parts));
  co_await run.until_ended();
}

}  // namespace

Async<Subscription> open_feed(Operation& operation, std::shared_ptr<Subscriber> subscriber,
                              std::shared_ptr<Feed> feed) {
  Session& session = operation.session();
  const CallOptions& given = operation.options();
  const auto opening = std::make_shared<FeedOpening>();
  FeedParts parts{subscriber, std::move(feed), opening,
                  CallOptions{.timeout = given.timeout,
                              .idle_timeout = given.idle_timeout,
                              .meta = given.meta,
                              .headers = given.headers,
                              .bypass_cache = given.bypass_cache}};
  CallOptions endless = parts.each_request;
  endless.timeout = Duration::max();
  endless.idle_timeout = Duration::max();

  session.subscriptions().add(subscriber);
  Subscription handle(subscriber);
  subscriber->feed = launch(session.shared_from_this(), operation.label(), std::move(endless),
                            Operation::Role::background, run_feed, std::move(parts));
  Signal& settled = opening->settled;
  co_await settled;
  if (opening->failure) std::rethrow_exception(opening->failure);
  co_return handle;
}

}  // namespace parley::internal
