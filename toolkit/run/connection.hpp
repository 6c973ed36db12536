#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "toolkit/run/inbox.hpp"
#include "toolkit/run/stderr_log.hpp"

namespace parley::internal::run {

/// What every run of a scenario starts from. It refers to its arguments, which must outlive it.
struct Setup {
  /// Reads the environment. Throws a `UsageError` for a variable that is not set.
  Setup(const Endpoint& server, const Scenario& scenario, const RunOptions& given);

  const Endpoint& endpoint;
  const Plan& plan;
  const RunOptions& options;
  Variables variables;
  Secrets environment_values;
};

/// A client that is set up for a scenario. Every method is safe from any thread.
class Connection {
 public:
  /// Connects, or throws.
  explicit Connection(const Setup& setup);

  [[nodiscard]] const Client& client() const noexcept { return client_; }
  [[nodiscard]] StderrLog& stderr_log() const noexcept { return *stderr_log_; }
  /// Questions and notifications go to this inbox, for as long as it lasts.
  void deliver_to(const std::shared_ptr<Inbox>& inbox) const;

  /// How many times the server has been restarted.
  [[nodiscard]] std::size_t restarts() const noexcept { return restarts_; }
  /// Connects again, unless another run has since `restarts` gave `seen`. Throws as `connect` does.
  void restart(std::size_t seen, const std::stop_token& stop);

 private:
  struct Router;
  [[nodiscard]] ClientOptions client_options(const Setup& setup) const;

  std::shared_ptr<Router> router_;
  std::shared_ptr<StderrLog> stderr_log_ = std::make_shared<StderrLog>();
  Client client_;
  std::mutex restart_mutex_;
  std::atomic<std::size_t> restarts_ = 0;
};

}  // namespace parley::internal::run
