#pragma once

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

  const Endpoint& endpoint();
  /// With `ask_person`, the server's questions go to the terminal, if there is one.
  [[nodiscard]] ClientOptions client_options(bool ask_person);
  /// The client lasts until the next `connect` or `finish`.
  const Client& connect(ClientOptions options);
  const Client& connect() { return connect(client_options(true)); }

  /// For a command that connects to `endpoint()` by itself.
  void note_connected() noexcept { connected_ = true; }
  /// Whether a recording or an error's report may go here. A run that never connected replaces nothing, and says so.
  [[nodiscard]] bool may_write(const std::string& path) const;

  /// Closes the connection, waits until no child is left, and saves the recording.
  void finish();

 private:
  struct Connections;

  const Invocation& given_;
  ServerConfig server_;
  std::optional<Endpoint> endpoint_;
  std::optional<Recording> recording_;
  std::optional<Client> client_;
  std::shared_ptr<Connections> connections_;
  bool connected_ = false;
};

/// Options that let Ctrl-C cancel a request.
CallOptions request_options();
/// The same, with a progress bar.
CallOptions call_options();

}  // namespace parley::cli
