#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "parley/testing/fake_server.hpp"
#include "tests/support/check.hpp"
#include "tests/support/every_action.hpp"
#include "tests/support/manual_loop.hpp"

namespace parley::test {

using namespace std::literals;
using testing::FakeRequest;
using testing::FakeServer;
using testing::Fault;

inline constexpr std::array both_eras{Revision::v2025_11_25, Revision::v2026_07_28};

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
    if (!client_) client_.emplace(loop.connect_async(endpoint, options).get());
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
  /// From the next connection on, `refuse` sees each request first, and returns true if it has dealt with it.
  void intercept(std::function<bool(const Outgoing&, Receiver&)> refuse) {
    struct Filter final : Transport {
      std::function<bool(const Outgoing&, Receiver&)> refuse;
      std::shared_ptr<Receiver> receiver;
      std::unique_ptr<Transport> inner;
      void send(const Outgoing& message) override {
        if (!message.id || !refuse(message, *receiver)) inner->send(message);
      }
      void close() override { inner->close(); }
    };
    endpoint.open = [open = endpoint.open, refuse](const std::shared_ptr<Receiver>& receiver, const Limits& limits) {
      auto filter = std::make_unique<Filter>();
      filter->refuse = refuse;
      filter->receiver = receiver;
      filter->inner = open(receiver, limits);
      return filter;
    };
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

  const std::shared_ptr<ManualLoop> owned_loop = std::make_shared<ManualLoop>();
  ManualLoop& loop = *owned_loop;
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
