#include "cli/target.hpp"

#include <condition_variable>
#include <mutex>

#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/questions.hpp"
#include "cli/server_config.hpp"
#include "parley/snapshot.hpp"

namespace parley::cli {
namespace {

Json declared_by(const std::vector<std::string>& names) {
  const Json all = every_client_capability();
  Json declared;
  for (const std::string& name : names) {
    if (name != "all" && !all.contains(name))
      throw UsageError("--declare takes elicitation, sampling, roots or all, not " + brief(name));
    declared = name == "all" ? all : declared.set(name, all[name]);
  }
  return declared;
}

}  // namespace

/// Counts the transports that still hold their receivers. A connection that never came about has no client to close.
struct Target::Connections {
  std::mutex mutex;
  std::condition_variable changed;
  int open = 0;

  void add(int step) {
    const std::lock_guard lock(mutex);
    open += step;
    changed.notify_all();
  }
};

Target::~Target() {
  try {
    finish();
  } catch (const Error& error) {
    warn(error.what());
  }
}

const Endpoint& Target::endpoint() {
  if (endpoint_) return *endpoint_;
  if (given_.targets() == 0)
    throw UsageError("name a server: -- PROGRAM [ARG...], --url URL, --config FILE or --replay FILE");
  server_ = server_config(given_);
  Endpoint endpoint = given_.replay.empty() ? server_.endpoint() : replay(Recording::load(given_.replay));
  set_secrets(endpoint.secrets);
  if (!given_.record.empty()) endpoint = record(endpoint, recording_.emplace());
  connections_ = std::make_shared<Connections>();
  endpoint.open = [open = endpoint.open, connections = connections_](std::shared_ptr<Receiver> receiver,
                                                                     const Limits& limits) {
    connections->add(1);
    return open({receiver.get(), [receiver, connections](Receiver* /*same*/) { connections->add(-1); }}, limits);
  };
  return endpoint_.emplace(std::move(endpoint));
}

ClientOptions Target::client_options(bool ask_person) {
  endpoint();  // Reads the config entry.
  ClientOptions options =
      server_.with_timeouts({.assume = given_.assume, .revision = given_.revision, .strict = given_.strict});
  options.handlers = declining_handlers(declared_by(given_.declare));
  if (ask_person && can_ask()) {
    options.handlers.form = ask_form;
    options.handlers.url = ask_to_visit;
  }
  if (given_.timeout) options.timeout = options.idle_timeout = options.connect_timeout = *given_.timeout;
  if (!given_.strict) options.on_diagnostic = [](const Diagnostic& diagnostic) { warn(diagnostic.message); };
  if (given_.show_stderr) options.on_stderr = [](std::string_view text) { tell({std::string(text)}, false); };
  if (given_.trace) {
    options.on_trace = [](Direction direction, std::string_view message) {
      tell({{direction == Direction::sent ? "> " : "< ", Style::dim}, std::string(message)});
    };
  }
  return options;
}

const Client& Target::connect(ClientOptions options) {
  client_.reset();
  const Endpoint& server = endpoint();
  const std::stop_token stop = interruption();
  Call<Client> connecting = connect_async(server, std::move(options));
  const std::stop_callback cancel(stop, [connecting] { connecting.cancel(); });
  client_.emplace(connecting.get());
  connected_ = true;
  return *client_;
}

bool Target::may_write(const std::string& path) const {
  if (connected_ || !holds_a_file(path)) return true;
  warn(path + " is from an earlier run, and was left as it is");
  return false;
}

void Target::finish() {
  clear_progress();
  client_.reset();
  if (const auto connections = std::exchange(connections_, nullptr)) {
    std::unique_lock lock(connections->mutex);
    // Long enough for a child to get through its grace periods to SIGKILL.
    constexpr std::chrono::seconds longest_shutdown(5);
    connections->changed.wait_for(lock, longest_shutdown, [&] { return connections->open == 0; });
  }
  if (const auto recording = std::exchange(recording_, std::nullopt); recording && may_write(given_.record))
    recording->save(given_.record);
}

CallOptions request_options() { return {.stop = interruption()}; }

CallOptions call_options() { return {.stop = interruption(), .on_progress = show_progress}; }

}  // namespace parley::cli
