#pragma once

#include "cli/answers.hpp"
#include "cli/http_program.hpp"
#include "cli/invocation.hpp"
#include "parley/client.hpp"
#include "parley/config.hpp"
#include "parley/recording.hpp"

namespace parley::cli {

/// The server that the command line names. Nothing is read or started until a command asks for it.
class Target {
 public:
  explicit Target(const Invocation& given) : given_(given) {}
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  ~Target();

  /// A program that serves the URL is running and ready when this returns.
  const Endpoint& endpoint();
  /// With `ask_person`, the server's questions go to the terminal, if there is one.
  [[nodiscard]] ClientOptions client_options(bool ask_person);
  /// The client lasts until the next `connect` or `finish`.
  const Client& connect(ClientOptions options);
  const Client& connect();
  /// Connects, and from then on `connect()` gives this client.
  const Client& share_connection();
  [[nodiscard]] Answers& answers() noexcept { return *answers_; }
  /// Prints the server's log from now on, if `--log` was given. `connect` does it by itself.
  void show_log(const Client& client);

  /// For a command that connects to `endpoint()` by itself.
  void note_connected() noexcept { connected_ = true; }

  /// Closes the connection, waits until no child is left, and saves the recording. A run that never connected
  /// replaces none.
  void finish();

 private:
  struct Connections;
  [[nodiscard]] Endpoint with_counting(Endpoint endpoint) const;
  [[nodiscard]] Handlers handlers(bool ask_person) const;
  void start_program(const Secrets& of_url);

  const Invocation& given_;
  ServerConfig server_;
  std::optional<Endpoint> endpoint_;
  std::optional<Recording> recording_;
  std::optional<HttpProgram> program_;
  std::optional<Client> client_;
  Subscription log_;
  std::shared_ptr<Answers> answers_ = std::make_shared<Answers>();
  bool shared_ = false;
  std::shared_ptr<Connections> connections_;
  bool connected_ = false;
};

/// As `parley::connect`, but Ctrl-C cancels it.
Client connect_unless_interrupted(const Endpoint& endpoint, ClientOptions options);
/// Options that let Ctrl-C cancel a request.
CallOptions request_options();
/// The same, with a progress bar.
CallOptions call_options();

}  // namespace parley::cli
