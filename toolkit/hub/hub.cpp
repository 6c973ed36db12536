#include "parley/hub.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "toolkit/hub/member.hpp"
#include "toolkit/hub/names.hpp"

namespace parley {
namespace internal {

/// Gives servers their turns, and finds the one behind a name. The set of servers never changes.
class HubCore : public std::enable_shared_from_this<HubCore> {
 public:
  explicit HubCore(HubOptions options) : context(std::make_shared<HubContext>(std::move(options))) {}

  void add(HubServer server) {
    const auto member = std::make_shared<HubMember>(context, std::move(server), [this] { schedule(); });
    if (const auto [other, added] = by_label_.emplace(member->label(), member.get()); !added)
      throw UsageError(concat("the servers ", in_quotes(other->second->name()), " and ", in_quotes(member->name()),
                              " would have the same name in the hub: rename one"));
    members.push_back(member);
  }

  [[nodiscard]] HubMember& member(std::string_view name) const {
    const auto found = by_label_.find(server_label(name));
    if (found == by_label_.end() || found->second->name() != name)
      throw UsageError(concat("the hub has no server ", in_quotes(name)));
    return *found->second;
  }

  /// What a server offers now, if it can be called.
  [[nodiscard]] std::shared_ptr<const HubMember::View> available(const HubMember& server) const {
    if (context->closed) std::rethrow_exception(hub_closed_error());
    auto view = server.view();
    if (!view->client) throw unavailable(view->status);
    return view;
  }

  /// The entry with this name in the catalogue, which lasts as long as the view beside it.
  template <class Definition>
  [[nodiscard]] auto route(std::string_view kind, std::string_view name) const {
    if (const auto server = by_label_.find(name.substr(0, name.find(label_separator))); server != by_label_.end()) {
      const auto view = available(*server->second);
      if (const auto& listing = std::get<SharedListing<Definition>>(view->listings)) {
        if (const auto found = listing->by_name.find(name); found != listing->by_name.end())
          return std::pair(view, found->second);
      } else if (view->status.state != ServerState::ready) {
        throw unavailable(view->status);
      }
    }
    throw UsageError(concat("there is no ", kind, " ", in_quotes(name)));
  }

  template <class Definition>
  [[nodiscard]] std::vector<Offered<Definition>> catalogue() const {
    std::vector<Offered<Definition>> all;
    for (const auto& server : members)
      if (const auto listing = std::get<SharedListing<Definition>>(server->view()->listings))
        all.insert(all.end(), listing->items.begin(), listing->items.end());
    return all;
  }

  /// From any thread: has `advance` run. Many changes share one run.
  void schedule() {
    if (!scheduled_.exchange(true)) context->loop.post([self = shared_from_this()] { self->advance(); });
  }

  static Async<> until_settled(std::shared_ptr<HubCore> self) {
    for (self->advance(); !self->context->closed && self->count(ServerState::connecting) != 0;)
      co_await self->advanced_.next();
    if (self->context->closed) std::rethrow_exception(hub_closed_error());
  }

  static Async<> until_closed(std::shared_ptr<HubCore> self) {
    if (!self->closing_) {
      std::vector<Async<>> each;
      each.reserve(self->members.size());
      for (const auto& server : self->members) each.push_back(server->close());
      // A member of its own, so that closing goes on if this call is cancelled.
      self->closing_ = when_all(std::move(each));
      self->closing_->start([self] { self->schedule(); });
      self->schedule();
    }
    while (self->closing_->running()) co_await self->advanced_.next();
    self->context->loop.retire();
  }

  const std::shared_ptr<HubContext> context;
  std::vector<std::shared_ptr<HubMember>> members;

 private:
  static ConnectionError unavailable(const ServerStatus& status) {
    return ConnectionError(concat("server ", in_quotes(status.name), " is not available: ",
                                  status.problem.empty() ? "it is still starting" : status.problem),
                           {.delivery = Delivery::not_sent});
  }

  [[nodiscard]] std::size_t count(ServerState state) const {
    return static_cast<std::size_t>(std::ranges::count(members, state, &HubMember::state));
  }

  void advance() {
    scheduled_ = false;
    std::size_t connecting = count(ServerState::connecting);
    for (const auto& server : members) {
      if (context->closed || connecting >= context->options.max_connecting) break;
      if (server->state() != ServerState::queued) continue;
      ++connecting;
      server->start();
    }
    advanced_.raise();
  }

  std::unordered_map<std::string_view, HubMember*> by_label_;
  std::atomic<bool> scheduled_{false};
  // The rest is for the loop.
  Broadcast advanced_;
  std::optional<Async<>> closing_;
};

}  // namespace internal

std::string_view to_string(ServerState state) noexcept {
  constexpr std::array<std::string_view, 6> words{"queued", "connecting", "slow", "ready", "lost", "failed"};
  return words[static_cast<std::size_t>(state)];
}

Hub::Hub(std::vector<HubServer> servers, HubOptions options) {
  if (options.max_connecting == 0) throw UsageError("max_connecting must be at least 1");
  core_ = std::make_shared<internal::HubCore>(std::move(options));
  for (HubServer& server : servers) core_->add(std::move(server));
  core_->schedule();
}

Hub& Hub::operator=(Hub&& other) noexcept {
  if (this != &other) close();
  core_.swap(other.core_);
  return *this;
}

Hub::~Hub() { close(); }

Call<void> Hub::wait_async() const {
  return start_call(core_->context->dispatcher, "waiting for the hub", internal::HubCore::until_settled(core_));
}

std::vector<ServerStatus> Hub::status() const {
  std::vector<ServerStatus> all;
  all.reserve(core_->members.size());
  for (const auto& server : core_->members) all.push_back(server->view()->status);
  return all;
}

ServerStatus Hub::status(std::string_view server) const { return core_->member(server).view()->status; }
std::shared_ptr<const Client> Hub::client(std::string_view server) const {
  return core_->member(server).view()->client;
}

std::vector<Offered<Tool>> Hub::tools() const { return core_->catalogue<Tool>(); }
std::vector<Offered<Resource>> Hub::resources() const { return core_->catalogue<Resource>(); }
std::vector<Offered<ResourceTemplate>> Hub::templates() const { return core_->catalogue<ResourceTemplate>(); }
std::vector<Offered<Prompt>> Hub::prompts() const { return core_->catalogue<Prompt>(); }

Call<ToolResult> Hub::call_async(std::string_view name, Arguments arguments, CallOptions options) const {
  const auto [view, tool] = core_->route<Tool>("tool", name);
  options.check_arguments = options.check_arguments.value_or(true);
  if (core_->context->options.approve) {
    options.approve = [context = core_->context, name = tool->name, server = tool->server](
                          const Tool& definition, const Json& checked, Reply<bool> reply) {
      ToolUse use{{definition, server, definition.name}, checked};
      use.tool.name = name;
      context->options.approve(use, std::move(reply));
    };
  }
  return view->client->tools().call_async(tool->original_name, std::move(arguments), std::move(options));
}

Call<ReadResult> Hub::read_async(std::string_view server, std::string_view uri, CallOptions options) const {
  const internal::HubMember& member = core_->member(server);
  if (!internal::offers_server(core_->context->options, server))
    throw UsageError(internal::concat("the hub's rules shut out server ", internal::in_quotes(server)));
  return core_->available(member)->client->resources().read_async(uri, std::move(options));
}

Call<PromptResult> Hub::prompt_async(std::string_view name, Json arguments, CallOptions options) const {
  const auto [view, prompt] = core_->route<Prompt>("prompt", name);
  return view->client->prompts().get_async(prompt->original_name, std::move(arguments), std::move(options));
}

void Hub::refresh(std::string_view server) const {
  refuse_if_inherited(core_->context->loop);
  core_->context->loop.post([core = core_, member = &core_->member(server)] { member->refresh(); });
}

Call<void> Hub::close_async() const {
  core_->context->closed = true;
  return start_call(core_->context->dispatcher, "closing the hub", internal::HubCore::until_closed(core_));
}

void Hub::close() const noexcept {
  if (!core_) return;
  // A callback may destroy this object as soon as it sees the hub closed.
  const std::shared_ptr<internal::HubCore> core = core_;
  if (core->context->loop.inherited()) {
    internal::abandon_inherited(core);
    return;
  }
  Call<void> closing = close_async();
  if (internal::Loop::current() != nullptr) return;
  closing.get();
  for (const auto& server : core->members)
    if (const auto client = server->view()->client) client->close();
  core->context->dispatcher->close();
}

}  // namespace parley
