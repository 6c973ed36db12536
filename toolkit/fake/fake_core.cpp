#include "toolkit/fake/fake_core.hpp"

#include <algorithm>
#include <array>

#include "client/runtime/loop.hpp"
#include "parley/meta_keys.hpp"

namespace parley::testing::detail {
namespace {

struct ShelfMethods {
  std::string_view list;
  std::string_view list_method;
  std::string_view use_method;
  std::string_view subject;
};
constexpr auto shelf_methods = std::to_array<ShelfMethods>({{"tools", "tools/list", "tools/call", "name"},
                                                            {"prompts", "prompts/list", "prompts/get", "name"},
                                                            {"resources", "resources/list", "resources/read", "uri"},
                                                            {"resourceTemplates", "resources/templates/list", "", ""}});

void run_after(Duration delay, internal::Job job) {
  // `serve_stdio` is on no loop.
  internal::Loop* const current = internal::Loop::current();
  const auto loop = current != nullptr ? current->shared_from_this() : internal::Loop::create();
  loop->post([loop, delay, job = std::move(job)] {
    const auto timer = std::make_shared<internal::Timer>(*loop);
    timer->start(delay, [loop, timer, job] { job(); });
  });
}

void run_script(const FakeRequest& request, const internal::Job& script) {
  try {
    script();
  } catch (const RpcError& error) {
    request.fail(error.code(), error.message(), error.data());
  } catch (const std::exception& error) {
    request.fail(rpc_code::internal_error, error.what());
  }
}

}  // namespace

std::shared_ptr<FakeLink> FakeCore::accept(std::shared_ptr<Receiver> receiver) {
  const std::lock_guard lock(mutex);
  auto link = std::make_shared<FakeLink>(std::move(receiver), options.revision);
  std::erase_if(links_, [](const std::weak_ptr<FakeLink>& old) { return old.expired(); });
  links_.push_back(link);
  ++connections;
  return link;
}

std::vector<std::shared_ptr<FakeLink>> FakeCore::live_links() {
  const std::lock_guard lock(mutex);
  std::vector<std::shared_ptr<FakeLink>> live;
  for (const auto& link : links_)
    if (auto strong = link.lock()) live.push_back(std::move(strong));
  return live;
}

void FakeCore::shelve(std::string_view list, std::string_view name, Json definition, Script script) {
  const std::lock_guard lock(mutex);
  Shelf& shelf = shelves_[std::string(list)];
  auto& [position, served] =
      shelf.by_name.try_emplace(std::string(name), shelf.definitions.size(), nullptr).first->second;
  shelf.definitions.resize(shelf.by_name.size());
  shelf.definitions[position] = std::move(definition);
  served = std::move(script);
}

void FakeCore::receive(const std::shared_ptr<FakeLink>& link, std::string_view text) {
  const Json message = Json::parse(text);
  const FakeRequest request(link, message);
  const std::string_view method = message["method"].string_or("");
  if (method == "notifications/cancelled") link->unsubscribe(request.params()["requestId"]);
  {
    const std::lock_guard lock(mutex);
    received.push_back(message);
    message_came.notify_all();
  }

  if (auto waiting = link->take_continuation(method.empty() ? request.id() : request.params()["requestState"])) {
    const FakeRequest resumed(link, method.empty() ? waiting->first : message);
    const Json answer = !method.empty()              ? request.params()["inputResponses"]["input"]
                        : message.contains("result") ? message["result"]
                                                     : Json{{"error", message["error"]}};
    return run_script(resumed, [&] { waiting->second(resumed, answer); });
  }
  if (method.empty() || !message.contains("id")) return;

  const std::optional<Fault> fault = take_fault(method);
  if (!fault) return serve(*link, request);
  if (fault->kind == Fault::Kind::crash) request.crash();
  if (fault->kind == Fault::Kind::garbage)
    request.send_raw(R"({"jsonrpc":"2.0","id":)" + request.id().dump() + R"(,"result":<garbage>)");
  if (fault->kind == Fault::Kind::delay)
    run_after(fault->delay, [self = shared_from_this(), link, request] { self->serve(*link, request); });
}

std::optional<Fault> FakeCore::take_fault(std::string_view method) {
  const std::lock_guard lock(mutex);
  const auto found = faults.find(method);
  if (found == faults.end() || found->second.empty()) return std::nullopt;
  const Fault fault = found->second.front();
  if (--found->second.front().times == 0) found->second.pop_front();
  return fault;
}

void FakeCore::serve(FakeLink& link, const FakeRequest& request) {
  const std::string_view method = request.message()["method"].as_string();
  std::unique_lock lock(mutex);
  const auto found = scripts.find(method);
  const Script script = found == scripts.end() ? nullptr : found->second;
  lock.unlock();
  run_script(request, [&] { script ? script(request) : serve_built_in(link, request, method); });
}

void FakeCore::serve_built_in(FakeLink& link, const FakeRequest& request, std::string_view method) {
  const Json& params = request.params();
  if (method == "initialize" || (link.modern && method == "server/discover")) return greet(request, method);
  if (link.modern && method == "subscriptions/listen") {
    link.subscribe(request.id(), params["notifications"]);
    return request.notify(
        "notifications/subscriptions/acknowledged",
        {{"_meta", {{meta_key::subscription, request.id()}}}, {"notifications", params["notifications"]}});
  }
  if (!link.modern) {
    const bool subscribes = method == "resources/subscribe";
    const bool unsubscribes = method == "resources/unsubscribe";
    if (subscribes) link.subscribe(params["uri"], {{"resourceSubscriptions", Json::array({params["uri"]})}});
    if (unsubscribes) link.unsubscribe(params["uri"]);
    if (subscribes || unsubscribes || method == "ping" || method == "logging/setLevel") return request.reply({});
  }
  for (const ShelfMethods& kind : shelf_methods) {
    if (method != kind.list_method && method != kind.use_method) continue;
    std::unique_lock lock(mutex);
    // Like a real server, it has the methods of what it declares or holds, and no others.
    const std::string_view capability = kind.list_method.substr(0, kind.list_method.find('/'));
    if (!shelves_.contains(kind.list) && !Capabilities(options.capabilities).declares(capability)) break;
    const auto shelf = shelves_.find(kind.list);
    const Json listed =
        shelf == shelves_.end() || method != kind.list_method ? Json::array() : Json::array(shelf->second.definitions);
    lock.unlock();
    return method == kind.list_method ? request.reply({{kind.list, listed}})
                                      : shelved(kind.list, params[kind.subject])(request);
  }
  request.fail(rpc_code::method_not_found, "Method not found");
}

Script FakeCore::shelved(std::string_view list, const Json& name) {
  const std::lock_guard lock(mutex);
  if (const auto shelf = shelves_.find(list); shelf != shelves_.end())
    if (const auto found = shelf->second.by_name.find(name.string_or("")); found != shelf->second.by_name.end())
      return found->second.second;
  throw RpcError(rpc_code::invalid_params, "Not found: " + name.dump());
}

void FakeCore::greet(const FakeRequest& request, std::string_view method) {
  std::unique_lock lock(mutex);
  const FakeOptions self = options;
  lock.unlock();
  Json result = {{"capabilities", self.capabilities}};
  if (self.instructions) result.set("instructions", *self.instructions);
  const Json supported = Json::array({to_string(self.revision)});
  const Json& asked =
      method == "initialize" ? request.params()["protocolVersion"] : request.params()["_meta"][meta_key::revision];
  if (!is_modern(self.revision)) {
    const Revision agreed = std::min(parse_revision(asked.string_or("")).value_or(self.revision), self.revision);
    return request.reply(result.set("protocolVersion", to_string(agreed)).set("serverInfo", to_json(self.info)));
  }
  if (asked != supported[0])
    throw RpcError(rpc_code::unsupported_revision, "Unsupported protocol version",
                   {{"supported", supported}, {"requested", asked}});
  request.reply(result.set("supportedVersions", supported).set("_meta", {{meta_key::server_info, to_json(self.info)}}));
}

}  // namespace parley::testing::detail
