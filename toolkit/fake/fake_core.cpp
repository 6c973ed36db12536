#include "toolkit/fake/fake_core.hpp"

#include <algorithm>
#include <array>

#include "client/runtime/loop.hpp"
#include "parley/meta_keys.hpp"
#include "toolkit/fake/enforcement.hpp"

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

// https://modelcontextprotocol.io/specification/2025-11-25/server/resources#error-handling
RpcError not_found(const FakeLink& link, std::string_view list, const Json& name) {
  constexpr std::int64_t legacy_resource_not_found = -32002;
  const bool own_code = list == "resources" && !link.modern() && !link.enforcer.expired();
  return {own_code ? legacy_resource_not_found : rpc_code::invalid_params, "Not found: " + name.dump()};
}

}  // namespace

std::shared_ptr<FakeLink> FakeCore::accept(std::shared_ptr<Receiver> receiver) {
  const std::lock_guard lock(mutex);
  auto link = std::make_shared<FakeLink>(std::move(receiver), options.revision,
                                         options.enforce_contract ? weak_from_this() : std::weak_ptr<FakeCore>());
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

Json FakeCore::definition_of(std::string_view list, const Json& name) {
  const std::lock_guard lock(mutex);
  const auto shelf = shelves_.find(list);
  if (shelf == shelves_.end()) return nullptr;
  const auto found = shelf->second.by_name.find(name.string_or(""));
  return found == shelf->second.by_name.end() ? nullptr : shelf->second.definitions[found->second.first];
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
    run_script(resumed, [&] { waiting->second(resumed, answer); });
    return;
  }
  if (method.empty() || !message.contains("id")) return;

  const std::optional<Fault> fault = take_fault(method);
  if (!fault) {
    serve(*link, request);
    return;
  }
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
  run_script(request, [&] {
    if (!link.enforcer.expired()) admit(link, request, method);
    if (script) {
      script(request);
    } else {
      serve_built_in(link, request, method);
    }
  });
}

void FakeCore::admit(const FakeLink& link, const FakeRequest& request, std::string_view method) {
  const auto kind = std::ranges::find(shelf_methods, method, &ShelfMethods::use_method);
  if (kind == shelf_methods.end()) return;
  const Json& name = request.params()[kind->subject];
  if (!script_for(kind->list, name)) {
    const std::lock_guard lock(mutex);
    // A test that scripts the list may have put more in it.
    if (scripts.contains(kind->list_method)) return;
    throw not_found(link, kind->list, name);
  }
  if (kind->list == "tools") require_tool_arguments(definition_of(kind->list, name), request.arguments());
  if (kind->list == "prompts") require_prompt_arguments(definition_of(kind->list, name), request.arguments());
}

void FakeCore::serve_built_in(FakeLink& link, const FakeRequest& request, std::string_view method) {
  if (method == "initialize" || (link.modern() && method == "server/discover")) {
    greet(link, request, method);
  } else if (!serve_shelf(link, request, method) && !serve_declared(link, request, method) &&
             !serve_session(link, request, method)) {
    request.fail(rpc_code::method_not_found, "Method not found");
  }
}

bool FakeCore::serve_session(FakeLink& link, const FakeRequest& request, std::string_view method) {
  const Json& params = request.params();
  if (link.modern()) {
    if (method != "subscriptions/listen") return false;
    link.subscribe(request.id(), params["notifications"]);
    request.notify("notifications/subscriptions/acknowledged",
                   {{"_meta", {{meta_key::subscription, request.id()}}}, {"notifications", params["notifications"]}});
    return true;
  }
  if (method == "resources/subscribe") {
    link.subscribe(params["uri"], {{"resourceSubscriptions", Json::array({params["uri"]})}});
  } else if (method == "resources/unsubscribe") {
    link.unsubscribe(params["uri"]);
  } else if (method != "ping" && method != "logging/setLevel") {
    return false;
  }
  request.reply({});
  return true;
}

bool FakeCore::serve_shelf(const FakeLink& link, const FakeRequest& request, std::string_view method) {
  const auto kind = std::ranges::find_if(
      shelf_methods, [&](const ShelfMethods& each) { return method == each.list_method || method == each.use_method; });
  if (kind == shelf_methods.end()) return false;
  std::unique_lock lock(mutex);
  // Like a real server, it has the methods of what it declares or holds, and no others.
  const auto shelf = shelves_.find(kind->list);
  const std::string_view capability = kind->list_method.substr(0, kind->list_method.find('/'));
  if (shelf == shelves_.end() && !Capabilities(options.capabilities).declares(capability)) return false;
  if (method == kind->list_method) {
    const Json listed = shelf == shelves_.end() ? Json::array() : Json::array(shelf->second.definitions);
    lock.unlock();
    request.reply({{kind->list, listed}});
    return true;
  }
  lock.unlock();
  const Json& name = request.params()[kind->subject];
  const std::optional<Script> script = script_for(kind->list, name);
  if (!script) throw not_found(link, kind->list, name);
  (*script)(request);
  return true;
}

/// Under a contract, a method is there exactly when its capability is.
bool FakeCore::serve_declared(const FakeLink& link, const FakeRequest& request, std::string_view method) {
  if (link.enforcer.expired() || method == "subscriptions/listen") return false;
  const auto table = method_table();
  const auto row =
      std::ranges::find_if(table, [&](const Method& each) { return each.name == method && each.in(link.revision); });
  if (row == table.end() || row->capability.empty()) return false;
  std::unique_lock lock(mutex);
  const bool declared = Capabilities(options.capabilities).declares(row->capability);
  lock.unlock();
  if (!declared) throw RpcError(rpc_code::method_not_found, "Method not found");
  if (method.starts_with("tasks/"))
    throw RpcError(rpc_code::invalid_params, "Not found: " + request.params()["taskId"].dump());
  if (row->action != Action::complete) return false;
  request.reply({{"completion", {{"values", Json::array()}}}});
  return true;
}

std::optional<Script> FakeCore::script_for(std::string_view list, const Json& name) {
  const std::lock_guard lock(mutex);
  if (const auto shelf = shelves_.find(list); shelf != shelves_.end())
    if (const auto found = shelf->second.by_name.find(name.string_or("")); found != shelf->second.by_name.end())
      return found->second.second;
  const auto templates = shelves_.find("resourceTemplates");
  if (list != "resources" || !options.enforce_contract || templates == shelves_.end() || !name.is_string())
    return std::nullopt;
  for (const auto& [uri_template, entry] : templates->second.by_name)
    if (fits_template(uri_template, name.as_string())) return entry.second;
  return std::nullopt;
}

void FakeCore::greet(FakeLink& link, const FakeRequest& request, std::string_view method) {
  std::unique_lock lock(mutex);
  const FakeOptions self = options;
  lock.unlock();
  Json result = {{"capabilities", self.capabilities}};
  if (self.instructions) result.set("instructions", *self.instructions);
  const Revision oldest =
      self.oldest_revision.value_or(is_modern(self.revision) ? self.revision : all_revisions.front());
  const Json& asked =
      method == "initialize" ? request.params()["protocolVersion"] : request.params()["_meta"][meta_key::revision];
  if (method == "initialize" && !is_modern(oldest)) {
    // It offers its newest in place of one that it does not speak.
    const Revision newest = std::min(self.revision, latest_legacy_revision);
    const Revision wanted = parse_revision(asked.string_or("")).value_or(newest);
    link.revision = oldest <= wanted && wanted <= newest ? wanted : newest;
    request.reply(result.set("protocolVersion", to_string(link.revision)).set("serverInfo", to_json(self.info)));
    return;
  }
  const Json supported = Json::array({to_string(self.revision)});
  if (asked != supported[0])
    throw RpcError(rpc_code::unsupported_revision, "Unsupported protocol version",
                   {{"supported", supported}, {"requested", asked}});
  request.reply(result.set("supportedVersions", supported).set("_meta", {{meta_key::server_info, to_json(self.info)}}));
}

}  // namespace parley::testing::detail
