// The first line is a setting. Each further line is one step of the server's: a message, in which `@` stands for the id
// of the oldest request that it has not named yet, or one character that makes something happen.
#include <deque>

#include "client/json/parse.hpp"
#include "parley/parley.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/manual_loop.hpp"

namespace parley::fuzz {
namespace {

struct Stage {
  std::shared_ptr<Receiver> receiver;
  std::deque<RequestId> unanswered;

  RequestId take_id() {
    if (unanswered.empty()) return 0;
    const RequestId id = unanswered.front();
    unanswered.pop_front();
    return id;
  }
};

class StageTransport final : public Transport {
 public:
  StageTransport(Stage& stage, std::shared_ptr<Receiver> receiver) : stage_(stage), receiver_(std::move(receiver)) {
    stage = {receiver_, {}};
  }
  void send(const Outgoing& message) override {
    require(message.text.find('\n') == std::string_view::npos &&
            internal::parse_first(std::string(message.text), {.max_depth = 1000}).error.empty());
    if (message.id) stage_.unanswered.push_back(*message.id);
  }
  void close() override { receiver_->closed(ConnectionError("closed")); }

 private:
  Stage& stage_;
  std::shared_ptr<Receiver> receiver_;
};

/// The application: it starts calls by letter, and counts that each ends once.
class Application {
 public:
  void start(const Client& client, char letter) {
    const auto ignore = [](const auto&...) {};
    const CallOptions options{.stop = stop_.get_token(), .on_progress = ignore};
    if (letter == 'l') follow(client.tools().list_async(options));
    if (letter == 'c') follow(client.tools().call_async("t", {{"a", 1}}, options));
    if (letter == 'r') follow(client.resources().read_async("a:b", options));
    if (letter == 'T') follow(client.resources().templates_async(options));
    if (letter == 'p') follow(client.prompts().get_async("p", {}, options));
    if (letter == 'C') follow(client.completions().complete_async({.prompt = "p"}, options));
    if (letter == 's') follow(client.resources().subscribe_async("a:b", ignore, {.on_end = ignore, .call = options}));
    if (letter == 'w') follow(client.tools().watch_async(ignore));
    if (letter == 'g') follow(client.logging().watch_async(ignore));
    if (letter == 'G') follow(client.logging().set_level_async(LogLevel::info, options));
    if (letter == 'k') follow(client.tasks().resume_async("id", options));
    if (letter == 'K') follow(client.tasks().start_async("t", {}, options));
    if (letter == 'R') follow(client.reconnect_async());
    if (letter == 'u' && !subscriptions_.empty()) subscriptions_.pop_front();
    if (letter == 'x') std::exchange(stop_, {}).request_stop();
  }

  [[nodiscard]] bool all_ended() const { return unended_ == 0; }

 private:
  template <class T>
  void follow(Call<T> call) {
    ++unended_;
    call.then([this](Outcome<T> outcome) {
      --unended_;
      try {
        if constexpr (std::is_same_v<T, Subscription>) {
          subscriptions_.push_back(outcome.get());
        } else {
          outcome.get();
        }
      } catch (const Error&) {
      } catch (...) {
        require(false);
      }
    });
  }

  std::stop_source stop_;
  std::deque<Subscription> subscriptions_;
  int unended_ = 0;
};

void play(std::string_view line, Stage& stage, test::ManualLoop& loop) {
  if (line == "!") return stage.receiver->closed(ConnectionError("it died"));
  if (line == "e") return stage.receiver->expired(stage.take_id());
  if (line == "E") return stage.receiver->expired(std::nullopt);
  if (line == "f")
    return stage.receiver->failed(stage.take_id(), std::make_exception_ptr(ConnectionError("it dropped")));
  if (line == "." || line == ":") return loop.advance(line == "." ? Duration(3000) : Duration(61'000));
  std::string text(line);
  if (const std::size_t at = text.find('@'); at != std::string::npos)
    text.replace(at, 1, std::to_string(stage.take_id()));
  stage.receiver->receive(std::move(text));
}

}  // namespace

void whole_session(std::string_view input) {
  const std::string_view setting = take_line(input);
  const auto has = [&](char flag) { return setting.find(flag) != std::string_view::npos; };
  const auto owned_loop = std::make_shared<test::ManualLoop>();
  test::ManualLoop& loop = *owned_loop;
  Stage stage;
  const auto open = [&](std::shared_ptr<Receiver> receiver, const Limits&) {
    return std::make_unique<StageTransport>(stage, std::move(receiver));
  };
  const Handlers handlers{.form = [](const FormRequest&) { return ElicitResult::accept(); },
                          .sampling_with_tools = [](const SamplingRequest&) { return SamplingResult(); },
                          .roots = [](const RootsRequest&) { return std::vector<Root>(); }};
  auto connecting =
      loop.connect_async({.name = "stage", .open = open, .http = has('h')},
                         {.handlers = handlers, .strict = has('s'), .restart = has('r'), .check_arguments = has('a')});
  for (loop.settle(); !connecting.ready() && !input.empty(); loop.settle()) play(take_line(input), stage, loop);
  {
    Application application;
    const Client client = connecting.get();
    for (; !input.empty(); loop.settle()) {
      const std::string_view line = take_line(input);
      try {
        line.size() == 2 && line[0] == '>' ? application.start(client, line[1]) : play(line, stage, loop);
      } catch (const CapabilityError&) {
      }
    }
    client.close();
    loop.settle();
    require(application.all_ended());
  }
  loop.settle();
}

}  // namespace parley::fuzz
