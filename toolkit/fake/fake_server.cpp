#include "parley/testing/fake_server.hpp"

#include <cstdlib>
#include <iostream>

#include "client/runtime/loop.hpp"
#include "toolkit/fake/fake_core.hpp"

namespace parley::testing {
namespace {

class FakeTransport final : public Transport {
 public:
  FakeTransport(std::shared_ptr<detail::FakeCore> core, std::shared_ptr<Receiver> receiver)
      : core_(std::move(core)), link_(core_->accept(std::move(receiver))) {}

  void send(const Outgoing& message) override { core_->receive(link_, message.text); }
  void close() override { link_->close(ConnectionError("the connection was closed")); }

 private:
  std::shared_ptr<detail::FakeCore> core_;
  std::shared_ptr<detail::FakeLink> link_;
};

/// The client at the other end of this process's stdout.
class StdoutClient final : public Receiver {
 public:
  void receive(std::string text) override {
    const std::lock_guard lock(mutex_);
    std::cout << text << '\n' << std::flush;
  }
  void closed(ConnectionError why) override {
    if (const std::optional<int> code = why.facts().exit_code) std::_Exit(*code);
  }

 private:
  std::mutex mutex_;
};

}  // namespace

FakeServer::FakeServer(FakeOptions options) : core_(std::make_shared<detail::FakeCore>(std::move(options))) {}

Endpoint FakeServer::endpoint() const {
  return {"fake server",
          [core = core_](std::shared_ptr<Receiver> receiver, const Limits&) -> std::unique_ptr<Transport> {
            return std::make_unique<FakeTransport>(core, std::move(receiver));
          }};
}

int FakeServer::serve_stdio() const {
  const auto link = core_->accept(std::make_shared<StdoutClient>());
  std::cin.tie(nullptr);
  for (std::string line; std::getline(std::cin, line);) {
    try {
      core_->receive(link, line);
    } catch (const ParseError& error) {
      link->send({{"id", nullptr}, {"error", {{"code", rpc_code::parse_error}, {"message", error.what()}}}});
    }
  }
  link->close(ConnectionError("stdin has ended"));
  return 0;
}

FakeServer& FakeServer::tool(const Tool& definition, Script script) {
  Json json = to_json(definition);
  if (definition.input_schema.empty()) json.set("inputSchema", {{"type", "object"}});
  core_->shelve("tools", definition.name, std::move(json), std::move(script));
  return *this;
}

FakeServer& FakeServer::resource(const Resource& definition, std::string_view text) {
  const ResourceContents contents{.uri = definition.uri, .mime_type = definition.mime_type, .text = std::string(text)};
  const Json result = {{"contents", Json::array({to_json(contents)})}};
  core_->shelve("resources", definition.uri, to_json(definition),
                [result](const FakeRequest& request) { request.reply(result); });
  return *this;
}

FakeServer& FakeServer::resource_template(const ResourceTemplate& definition) {
  core_->shelve("resourceTemplates", definition.uri_template, to_json(definition),
                [type = definition.mime_type](const FakeRequest& request) {
                  const ResourceContents contents{
                      .uri = std::string(request.params()["uri"].as_string()), .mime_type = type, .text = ""};
                  request.reply({{"contents", Json::array({to_json(contents)})}});
                });
  return *this;
}

FakeServer& FakeServer::prompt(const Prompt& definition, Script script) {
  core_->shelve("prompts", definition.name, to_json(definition), std::move(script));
  return *this;
}

FakeServer& FakeServer::on_tool(std::string_view name, Script script) {
  Json definition = core_->definition_of("tools", name);
  if (definition.is_null()) throw UsageError("the fake server has no tool " + Json(name).dump());
  core_->shelve("tools", name, std::move(definition), std::move(script));
  return *this;
}

FakeServer& FakeServer::on(std::string_view method, Script script) {
  const std::lock_guard lock(core_->mutex);
  core_->scripts[std::string(method)] = std::move(script);
  return *this;
}

FakeServer& FakeServer::reply(std::string_view method, Json result) {
  return on(method, [result = std::move(result)](const FakeRequest& request) { request.reply(result); });
}

FakeServer& FakeServer::inject(std::string_view method, Fault fault) {
  const std::lock_guard lock(core_->mutex);
  if (fault.times != 0) core_->faults[std::string(method)].push_back(fault);
  return *this;
}

FakeServer& FakeServer::declare(Json capabilities) {
  const std::lock_guard lock(core_->mutex);
  core_->options.capabilities = std::move(capabilities);
  return *this;
}

FakeServer& FakeServer::enforce_contract(bool enforce) {
  const std::lock_guard lock(core_->mutex);
  core_->options.enforce_contract = enforce;
  return *this;
}

void FakeServer::notify(std::string_view method, const Json& params) const {
  for (const auto& link : core_->live_links()) link->publish(method, params);
}

void FakeServer::send_raw(const std::string& text) const {
  for (const auto& link : core_->live_links()) link->send_raw(text);
}

void FakeServer::crash(int exit_code) const {
  for (const auto& link : core_->live_links()) FakeRequest(link, {}).crash(exit_code);
}

std::vector<Json> FakeServer::received() const {
  const std::lock_guard lock(core_->mutex);
  return core_->received;
}

std::vector<Json> FakeServer::received(std::string_view method) const {
  std::vector<Json> messages = received();
  std::erase_if(messages, [&](const Json& message) { return message["method"].string_or("") != method; });
  return messages;
}

Json FakeServer::wait_for(std::string_view method, std::size_t count, Duration timeout) const {
  std::unique_lock lock(core_->mutex);
  const auto deadline = internal::Loop::after(internal::Clock::now(), timeout);
  for (std::size_t next = 0, seen = 0;; ++next) {
    if (!core_->message_came.wait_until(lock, deadline, [&] { return next < core_->received.size(); }))
      throw TimeoutError("the fake server got " + std::to_string(seen) + " of " + std::to_string(count) +
                         " messages with the method \"" + std::string(method) + '"');
    if (core_->received[next]["method"].string_or("") == method && ++seen >= count) return core_->received[next];
  }
}

std::size_t FakeServer::connections() const {
  const std::lock_guard lock(core_->mutex);
  return core_->connections;
}

}  // namespace parley::testing
