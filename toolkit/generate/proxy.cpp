#include "parley/proxy.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "parley/definition_check.hpp"
#include "toolkit/generate/schema_rewrite.hpp"

namespace parley {
namespace internal::generate {
namespace {

/// `std::call_once`, which on later calls costs one load. By itself it looks up two thread-local variables first.
class Once {
 public:
  void run(const auto& work) {
    if (done_.load(std::memory_order_acquire)) return;
    std::call_once(flag_, work);
    done_.store(true, std::memory_order_release);
  }

 private:
  std::atomic<bool> done_{false};
  std::once_flag flag_;
};

template <class Item>
std::vector<Item> as_list(const Json& definition) {
  if (definition.is_null()) return {};
  // As on the wire, an odd optional member is no reason to refuse the entry.
  std::vector<Item> items(1);
  detail::Decoder decoder([](const Violation& /*odd*/) {});
  if (!decoder.read(without_wording(definition), items.front(), {})) items.clear();
  return items;
}

/// A contract of just this definition, or of nothing if it is null.
Snapshot contract_of(Action action, const Json& definition) {
  if (action == Action::call_tool) return {.tools = as_list<Tool>(definition)};
  if (action == Action::get_prompt) return {.prompts = as_list<Prompt>(definition)};
  return {.templates = as_list<ResourceTemplate>(definition)};
}

std::string_view key_for(Action action) { return action == Action::read_resource ? "uriTemplate" : "name"; }

/// A change that the diff cannot decide is left to the server, which checks the call itself.
std::vector<Change> breaking_among(std::vector<Change> changes) {
  std::erase_if(changes, [](const Change& change) { return change.impact != Impact::breaking; });
  return changes;
}

void require_none(const std::vector<Change>& breaking, std::string_view method, const ServerDescription& server) {
  if (!breaking.empty())
    throw ContractError(to_json(breaking), method, server.info.name, server.revision, server.capabilities.json());
}

class MethodCheck final : public detail::DefinitionCheck {
 public:
  explicit MethodCheck(const ProxyMethod& method)
      : action_(method.action),
        expected_(Json::parse(method.definition)),
        name_(expected_[key_for(action_)].as_string()) {}

  [[nodiscard]] Action action() const noexcept override { return action_; }
  [[nodiscard]] std::string_view name() const noexcept override { return name_; }

  [[nodiscard]] Diff compare(const Json& live) const {
    return diff(contract_of(action_, expected_), contract_of(action_, live));
  }

  void check(const Json& live, const ServerDescription& server) override {
    require_none(breaking_among(compare(live).changes), find_method(action_, server.revision)->name, server);
  }

 private:
  const Action action_;
  const Json expected_;
  const std::string_view name_;
};

/// Keeps a subscription to a list's changes, without which some servers report none.
class ListWatch {
 public:
  template <class Lists>
  void start_once(const Lists& facade) {
    started_.run([&] {
      try {
        subscription_ = facade.watch_async([] {});
      } catch (const CapabilityError&) {
        // This server never reports a change, so only a reconnect brings a new list.
      }
    });
  }

 private:
  Once started_;
  std::optional<Call<Subscription>> subscription_;
};

}  // namespace
}  // namespace internal::generate

using internal::generate::ListWatch;
using internal::generate::MethodCheck;

struct Proxy::State {
  struct Slot {
    internal::generate::Once made;
    std::shared_ptr<MethodCheck> check;
  };

  State(const Client& client, std::span<const ProxyMethod> all)
      : tools(client.tools()),
        prompts(client.prompts()),
        resources(client.resources()),
        server(client.server()),
        methods(all),
        slots(all.size()) {}

  /// A definition is parsed when it is first needed.
  const std::shared_ptr<MethodCheck>& check_of(std::size_t method) {
    Slot& slot = slots.at(method);
    slot.made.run([&] { slot.check = std::make_shared<MethodCheck>(methods[method]); });
    return slot.check;
  }

  /// The name of the method's tool, prompt or template, once `options` holds its check.
  std::string_view prepare(std::size_t method, CallOptions& options) {
    options.check_definition = check_of(method);
    return options.check_definition->name();
  }

  [[nodiscard]] Json live_list(Action action, const CallOptions& options) const {
    if (action == Action::call_tool) return tools ? to_json(tools.list(options)) : Json::array();
    if (action == Action::get_prompt) return prompts ? to_json(prompts.list(options)) : Json::array();
    return resources ? to_json(resources.templates(options)) : Json::array();
  }

  const Tools tools;
  const Prompts prompts;
  const Resources resources;
  const ServerDescription server;
  const std::span<const ProxyMethod> methods;
  std::vector<Slot> slots;
  ListWatch tools_watch;
  ListWatch prompts_watch;
  ListWatch resources_watch;
};

Proxy::Proxy(const Client& client, std::span<const ProxyMethod> methods)
    : state_(std::make_shared<State>(client, methods)) {}

Call<ToolResult> Proxy::call_tool(std::size_t method, Arguments arguments, CallOptions&& options) const {
  state_->tools_watch.start_once(state_->tools);
  const std::string_view name = state_->prepare(method, options);
  return state_->tools.call_async(name, std::move(arguments), std::move(options));
}

Call<PromptResult> Proxy::get_prompt(std::size_t method, Arguments arguments, CallOptions&& options) const {
  state_->prompts_watch.start_once(state_->prompts);
  const std::string_view name = state_->prepare(method, options);
  return state_->prompts.get_async(name, std::move(arguments.json), std::move(options));
}

Call<ReadResult> Proxy::read_resource(std::size_t method, const Arguments& variables, CallOptions&& options) const {
  state_->resources_watch.start_once(state_->resources);
  const std::string uri = expand_uri_template(state_->prepare(method, options), variables.json);
  return state_->resources.read_async(uri, std::move(options));
}

Diff Proxy::verify(CallOptions options) const {
  options.bypass_cache = true;
  std::map<Action, Json> live_by_name;
  Diff found;
  for (std::size_t method = 0; method < state_->methods.size(); ++method) {
    const MethodCheck& check = *state_->check_of(method);
    const auto [live, is_first] = live_by_name.try_emplace(check.action());
    if (is_first)
      for (const Json& entry : state_->live_list(check.action(), options))
        live->second.set(entry[internal::generate::key_for(check.action())].as_string(), entry);
    for (Change& change : check.compare(live->second[check.name()]).changes) found.changes.push_back(std::move(change));
  }
  std::ranges::stable_sort(found.changes, std::greater(), &Change::impact);
  internal::generate::require_none(internal::generate::breaking_among(found.changes), {}, state_->server);
  return found;
}

}  // namespace parley
