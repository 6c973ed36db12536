// The program is held by a connection that never gets through its greeting. That way it is started, drained, redacted
// and stopped by the same code as a server on stdio.
#include "cli/http_program.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"

namespace parley::cli {
namespace {

/// Takes both of the program's outputs for its log.
class LogReceiver final : public Receiver {
 public:
  explicit LogReceiver(std::shared_ptr<Receiver> client) : client_(std::move(client)) {}
  void receive(std::string text) override { client_->server_output(text + '\n'); }
  void server_output(std::string text) override { client_->server_output(std::move(text)); }
  void closed(ConnectionError why) override { client_->closed(std::move(why)); }

 private:
  std::shared_ptr<Receiver> client_;
};

/// Writes nothing to the program.
class SilentTransport final : public Transport {
 public:
  explicit SilentTransport(std::unique_ptr<Transport> process) : process_(std::move(process)) {}
  void send(const Outgoing& /*message*/) override {}
  void close() override { process_->close(); }

 private:
  std::unique_ptr<Transport> process_;
};

/// Why nothing serves the URL yet. A refusal of any kind shows that something does.
std::optional<std::string> why_unreachable(const Endpoint& url, Duration limit) {
  try {
    connect_unless_interrupted(url, {.connect_timeout = limit});
  } catch (const ConnectionError& error) {
    // A proxy gives these two while the server behind it starts.
    const std::optional<int> status = error.facts().http_status;
    if (!status || status == 502 || status == 503) return error.what();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::cancelled) throw;
  }
  return std::nullopt;
}

Call<Client> start_program(Endpoint program, const Endpoint& url, const ClientOptions& options) {
  // The command would test an old server, while the new one fails to listen.
  if (!why_unreachable(url, options.connect_timeout))
    throw UsageError("something already answers at " + url.name +
                     ". Stop it, or give only one of --url and -- PROGRAM");
  program.open = [open = program.open](std::shared_ptr<Receiver> client, const Limits& limits) {
    return std::make_unique<SilentTransport>(open(std::make_shared<LogReceiver>(std::move(client)), limits));
  };
  // With one revision there is one greeting, and the program is not started again for another.
  return connect_async(
      program, {.revision = all_revisions.front(), .connect_timeout = Duration::max(), .on_stderr = options.on_stderr});
}

}  // namespace

HttpProgram::HttpProgram(const Endpoint& program, const Endpoint& url, const ClientOptions& options)
    : running_(start_program(program, url, options)) {
  constexpr Duration interval(50);  // Not noticed beside a server's start.
  const auto start = std::chrono::steady_clock::now();
  try {
    while (const auto why = why_unreachable(url, options.connect_timeout)) {
      if (running_.wait_for(interval)) running_.get();  // It has ended, so this throws how.
      if (std::chrono::steady_clock::now() - start > options.connect_timeout)
        throw TimeoutError("the program is running, but did not serve the URL in time: " + *why);
    }
  } catch (...) {
    running_.cancel();
    throw;
  }
}

HttpProgram::~HttpProgram() {
  // A crash breaks the HTTP connection a moment before the end of the process is seen.
  constexpr Duration time_to_notice(20);
  if (!running_.wait_for(time_to_notice)) running_.cancel();
  try {
    running_.get();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::cancelled) warn(error_report(error.to_json()));
  }
}

}  // namespace parley::cli
