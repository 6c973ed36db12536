#pragma once

#include <string>
#include <vector>

#include "parley/hub.hpp"
#include "parley/testing/fake_server.hpp"
#include "tests/support/check.hpp"
#include "tests/support/manual_loop.hpp"

namespace parley::test {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;
using testing::FakeRequest;
using testing::FakeServer;

inline constexpr std::array both_eras{latest_revision, latest_legacy_revision};
/// So that a busy machine makes no server `slow`.
inline constexpr Duration long_patience = std::chrono::minutes(1);

/// Adds a tool that answers with its server's name and its own.
inline void add_tool(FakeServer& server, const std::string& server_name, const std::string& tool) {
  server.tool({.name = tool}, [text = server_name + "/" + tool](const FakeRequest& call) { call.reply_text(text); });
}

inline FakeServer server_with(const std::string& name, const Names& tools, Revision revision = latest_revision) {
  FakeServer server({.revision = revision, .capabilities = {{"tools", {{"listChanged", true}}}}});
  for (const std::string& tool : tools) add_tool(server, name, tool);
  return server;
}

inline Hub ready_hub(std::vector<HubServer> servers, HubOptions options = {}) {
  options.patience = long_patience;
  Hub hub(std::move(servers), std::move(options));
  hub.wait();
  return hub;
}

/// A hub on a manual clock, which has been waited for.
struct TimedHub {
  explicit TimedHub(std::vector<HubServer> servers, HubOptions options = {})
      : hub(loop->run([&] { return Hub(std::move(servers), std::move(options)); })) {
    hub.wait();
  }
  TimedHub(const TimedHub&) = delete;
  ~TimedHub() {
    hub.close();
    loop->settle();
  }

  const std::shared_ptr<ManualLoop> loop = std::make_shared<ManualLoop>();
  Hub hub;
};

inline Names names_of(const auto& catalogue) {
  Names names;
  for (const auto& item : catalogue) names.push_back(item.name);
  return names;
}

/// Lets a test wait until something is true of a hub. It must outlive the hub.
class HubWatch {
 public:
  HubOptions options() {
    return {.on_status = [this](const ServerStatus&) { events_.add(0); }, .on_change = [this] { events_.add(0); }};
  }
  void until(auto holds) {
    for (std::size_t seen = events_.size(); !holds(); seen = events_.size()) events_.wait(seen + 1);
  }

 private:
  Events<int> events_;
};

}  // namespace parley::test
