#include "cli/target.hpp"

#include <condition_variable>
#include <mutex>
#include <set>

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

/// Takes the answer from `--answer`, and else from `otherwise`.
template <class Request>
Handler<Request, ElicitResult> answered_by(const std::shared_ptr<Answers>& answers,
                                           const Handler<Request, ElicitResult>& otherwise) {
  return [answers, otherwise](const Request& request, const Reply<ElicitResult>& reply) {
    if (const auto answer = answers->next(to_json(request)["requestedSchema"])) {
      reply(*answer);
    } else if (otherwise) {
      otherwise(request, reply);
    } else {
      warn("no --answer fits the question " + brief(request.message) + ", so it was declined");
      reply(ElicitResult::decline());
    }
  };
}

void print_log(const std::string& prefix, const LogMessage& entry) {
  const std::string level = entry.level ? from_json<std::string>(to_json(*entry.level)) : "log";
  tell({{prefix + '[' + level + (entry.logger ? ' ' + one_line(*entry.logger) : "") + "] ",
         entry.level >= LogLevel::warning ? Style::yellow : Style::dim},
        entry.data.is_string() ? std::string(entry.data.as_string()) : entry.data.dump()});
}

/// A fault that comes with every call would bury the output of a long run.
std::function<void(const Diagnostic&)> warning_once_each(const std::string& prefix) {
  return [prefix, shown = std::set<std::string>()](const Diagnostic& diagnostic) mutable {
    constexpr std::size_t most_remembered = 1000;  // Far more than the kinds of fault that one server has.
    if (shown.size() == most_remembered) shown.clear();
    if (shown.insert(diagnostic.message).second) warn(prefix + diagnostic.message);
  };
}

/// Under `--all`, callbacks say whose they are.
std::string server_prefix(const Invocation& given) { return given.all ? one_line(given.server) + ": " : ""; }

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
  answers_->replace(given_.answers);
  server_ = server_config(given_);
  Endpoint endpoint =
      given_.replay.empty() ? server_.endpoint() : replay(Recording::load(given_.replay), {given_.ignored_arguments});
  set_secrets(endpoint.secrets);
  connections_ = std::make_shared<Connections>();
  if (!given_.program.empty() && !given_.url.empty()) start_program(endpoint.secrets);
  if (!given_.record.empty()) endpoint = record(endpoint, recording_.emplace());
  return endpoint_.emplace(with_counting(std::move(endpoint)));
}

Endpoint Target::with_counting(Endpoint endpoint) const {
  endpoint.open = [open = endpoint.open, connections = connections_](std::shared_ptr<Receiver> receiver,
                                                                     const Limits& limits) {
    connections->add(1);
    return open({receiver.get(), [receiver, connections](Receiver* /*same*/) { connections->add(-1); }}, limits);
  };
  return endpoint;
}

void Target::start_program(const Secrets& of_url) {
  ClientOptions options;
  options.connect_timeout = given_.timeout.value_or(options.connect_timeout);
  if (given_.show_stderr) options.on_stderr = [](std::string_view text) { tell({std::string(text)}, false); };
  // Finding out whether it listens must not start a login.
  ServerConfig anonymous = server_;
  anonymous.dial.oauth.reset();
  program_.emplace(with_counting(program_behind_url(given_, of_url)), anonymous.endpoint(), options);
}

Handlers Target::handlers(bool ask_person) const {
  Handlers handlers = declining_handlers(declared_by(given_.declare));
  if (ask_person && can_ask()) {
    handlers.form = ask_form;
    handlers.url = ask_to_visit;
  }
  // Any line of a shell may have an answer.
  if (!given_.answers.empty() || shared_) {
    handlers.form = answered_by(answers_, handlers.form);
    if (handlers.url) handlers.url = answered_by(answers_, handlers.url);
  }
  std::vector<Root> roots;
  roots.reserve(given_.roots.size());
  for (const std::string& path : given_.roots) roots.push_back({reading("--root", [&] { return file_uri(path); })});
  if (!roots.empty()) handlers.roots = [roots](const RootsRequest& /*request*/) { return roots; };
  return handlers;
}

ClientOptions Target::client_options(bool ask_person) {
  endpoint();  // Reads the config entry.
  ClientOptions options =
      server_.with_timeouts({.assume = given_.assume, .revision = given_.revision, .strict = given_.strict});
  options.handlers = handlers(ask_person);
  const std::string prefix = server_prefix(given_);
  if (given_.timeout) options.timeout = options.idle_timeout = options.connect_timeout = *given_.timeout;
  if (!given_.strict) options.on_diagnostic = warning_once_each(prefix);
  if (given_.show_stderr) options.on_stderr = [](std::string_view text) { tell({std::string(text)}, false); };
  if (given_.trace) {
    options.on_trace = [prefix](Direction direction, std::string_view message) {
      tell({{prefix + (direction == Direction::sent ? "> " : "< "), Style::dim}, std::string(message)});
    };
  }
  return options;
}

const Client& Target::connect(ClientOptions options) {
  client_.reset();
  client_.emplace(connect_unless_interrupted(endpoint(), std::move(options)));
  connected_ = true;
  show_log(*client_);
  return *client_;
}

const Client& Target::connect() {
  if (!shared_ || !client_) return connect(client_options(true));
  if (client_->recoverable()) return *client_;
  warn("the connection was lost, so this is a new one, without the old one's state");
  return connect(client_options(true));
}

const Client& Target::share_connection() {
  shared_ = true;
  return connect();
}

void Target::show_log(const Client& client) {
  if (!given_.log) return;
  if (!client.logging()) {
    warn("the server declares no logging, so --log shows nothing. If it logs anyway, pass --assume logging");
    return;
  }
  const auto show = [prefix = server_prefix(given_), least = *given_.log](const LogMessage& entry) {
    if (entry.level.value_or(least) >= least) print_log(prefix, entry);
  };
  log_ = client.logging().watch(show, {.call = request_options()});
  try {
    client.logging().set_level(*given_.log, request_options());
  } catch (const RpcError& error) {
    // FastMCP 3 logs at a level of its own choice.
    if (error.code() != rpc_code::method_not_found) throw;
  }
}

void Target::finish() {
  clear_progress();
  client_.reset();
  program_.reset();
  if (const auto connections = std::exchange(connections_, nullptr)) {
    std::unique_lock lock(connections->mutex);
    // Long enough for a child to get through its grace periods to SIGKILL.
    constexpr std::chrono::seconds longest_shutdown(5);
    connections->changed.wait_for(lock, longest_shutdown, [&] { return connections->open == 0; });
  }
  const auto recording = std::exchange(recording_, std::nullopt);
  if (!recording) return;
  if (connected_ || !holds_a_file(given_.record)) {
    recording->save(given_.record);
  } else {
    warn(given_.record + " is from an earlier run, and was left as it is");
  }
}

Client connect_unless_interrupted(const Endpoint& endpoint, ClientOptions options) {
  // Signals are caught from here on, so that none can end the command and leave the server behind.
  const std::stop_token stop = interruption();
  return connect_async(endpoint, std::move(options)).get(stop);
}

CallOptions request_options() { return {.stop = interruption()}; }

CallOptions call_options() { return {.stop = interruption(), .on_progress = show_progress}; }

}  // namespace parley::cli
