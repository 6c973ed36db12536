#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <optional>

#include "client/runtime/loop.hpp"
#include "parley/testing/fake_server.hpp"
#include "tests/support/check.hpp"
#include "tests/support/every_action.hpp"

namespace parley::internal {
Call<Client> connect_on(Loop& loop, Endpoint endpoint, ClientOptions options);
}

namespace parley::test {

using namespace std::literals;
using testing::FakeRequest;
using testing::FakeServer;
using testing::Fault;

inline constexpr std::array both_eras{Revision::v2025_11_25, Revision::v2026_07_28};

/// A loop with no thread and no I/O. Its clock jumps to the next timer whenever there is nothing else to do.
class ManualLoop final : public internal::Loop {
 public:
  [[nodiscard]] internal::TimePoint now() const override { return now_; }
  void post(internal::Job job) override { defer(std::move(job)); }
  void submit(internal::Job job) override { defer(std::move(job)); }
  void hurry() override {}
  void run_outside(internal::Job job) override { callbacks_.push_back(std::move(job)); }

  void wait(const std::atomic<bool>& done) override {
    for (settle(); !done; settle()) {
      if (!next_timer()) throw std::logic_error("this would wait for ever");
      now_ = std::max(now_, *next_timer());
    }
  }

  /// Runs everything that is due.
  void settle() {
    for (bool busy = true; busy;) {
      {
        const Presence here(*this);
        run_deferred();
        run_due_timers();
        run_deferred();
      }
      busy = !callbacks_.empty();
      if (!busy) break;
      const internal::Job callback = std::move(callbacks_.front());
      callbacks_.pop_front();
      callback();
    }
  }

  void advance(Duration time) {
    const internal::TimePoint end = now_ + time;
    for (settle(); now_ < end; settle()) now_ = std::min(end, next_timer().value_or(end));
  }

  [[nodiscard]] Duration elapsed() const { return std::chrono::duration_cast<Duration>(now_ - start); }

 private:
  static constexpr internal::TimePoint start{1h};
  internal::TimePoint now_ = start;
  std::deque<internal::Job> callbacks_;
};

/// A fake server and a client on a manual loop. `script` the server, then use `client()`.
class Rig {
 public:
  explicit Rig(Revision revision = latest_revision, Json capabilities = every_capability())
      : server(obliging_server(revision, std::move(capabilities))), endpoint(server.endpoint()) {}
  Rig(const Rig&) = delete;
  ~Rig() {
    client_.reset();
    loop.settle();
  }

  /// Connects on first use.
  const Client& client() {
    options.on_diagnostic = [this](const Diagnostic& diagnostic) { diagnostics.push_back(diagnostic); };
    if (!client_) client_.emplace(internal::connect_on(loop, endpoint, options).get());
    return *client_;
  }

  /// Makes tool "t" answer with this text, in which `$ID` stands for the request's id.
  void answer_raw(const std::string& text) {
    server.tool({.name = "t"}, [text](const FakeRequest& call) {
      std::string line = text;
      for (std::size_t at = 0; (at = line.find("$ID")) != std::string::npos;) line.replace(at, 3, call.id().dump());
      call.send_raw(line);
    });
  }
  /// Adds a tool that never answers by itself, and keeps its requests in `held`.
  void add_held_tool(const std::string& name = "held") {
    server.tool({.name = name}, [this](const FakeRequest& call) { held.push_back(call); });
  }

  [[nodiscard]] std::size_t count(std::string_view method) const { return server.received(method).size(); }
  [[nodiscard]] Json last_params(std::string_view method) const { return server.received(method).back()["params"]; }
  [[nodiscard]] bool diagnosed(DiagnosticKind kind) const {
    return std::ranges::count(diagnostics, kind, &Diagnostic::kind) != 0;
  }

  ManualLoop loop;
  FakeServer server;
  Endpoint endpoint;
  ClientOptions options;
  std::vector<Diagnostic> diagnostics;
  std::vector<FakeRequest> held;

 private:
  std::optional<Client> client_;
};

}  // namespace parley::test

/// Runs the body that follows once for each era, with a new `rig`.
#define IN_BOTH_ERAS(rig)                             \
  for (const ::parley::Revision revision : both_eras) \
    if (Rig rig(revision); true)                      \
      if (INFO("revision ", to_string(revision)); true)
