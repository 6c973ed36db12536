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

  Call<void> wait() {
    const auto latch = std::make_shared<Latch>(context->dispatcher);
    context->loop.post([self = shared_from_this(), latch] {
      self->waiting_.push_back(latch);
      self->advance();
    });
    return Call<void>(latch);
  }

  Call<void> close() {
    context->closed = true;
    const auto latch = std::make_shared<Latch>(context->dispatcher);
    context->loop.post([self = shared_from_this(), latch] {
      self->closers_.push_back(latch);
      self->shut_down();
    });
    return Call<void>(latch);
  }

  const std::shared_ptr<HubContext> context;
  std::vector<std::shared_ptr<HubMember>> members;

 private:
  static ConnectionError unavailable(const ServerStatus& status) {
    return ConnectionError(concat("server ", in_quotes(status.name), " is not available: ",
                                  status.problem.empty() ? "it is still starting" : status.problem),
                           {.delivery = Delivery::not_sent});
  }

  void advance() {
    scheduled_ = false;
    if (context->closed) return end_all(waiting_, hub_closed_error);
    const auto count = [&](ServerState state) {
      return static_cast<std::size_t>(std::ranges::count(members, state, &HubMember::state));
    };
    std::size_t connecting = count(ServerState::connecting);
    for (const auto& server : members) {
      if (server->state() != ServerState::queued || connecting >= context->options.max_connecting) continue;
      ++connecting;
      server->start();
    }
    if (connecting == 0) end_all(waiting_);
  }

  void shut_down() {
    if (closing_.empty()) {
      advance();
      end_all(context->unapproved, hub_closed_error);
      context->scope.close(context->loop, {});
      for (const auto& server : members) closing_.push_back(server->close());
      open_ = closing_.size();
      for (Async<>& each : closing_)
        each.start([self = shared_from_this()] {
          if (--self->open_ == 0) self->context->loop.post([self] { self->shut_down(); });
        });
    }
    if (open_ == 0) end_all(closers_);
  }

  template <class Latches>
  static void end_all(Latches& latches, std::exception_ptr (*error)() = nullptr) {
    for (const auto& latch : std::exchange(latches, {})) latch->end(error != nullptr ? error() : nullptr);
  }

  std::unordered_map<std::string_view, HubMember*> by_label_;
  std::atomic<bool> scheduled_{false};
  // The rest is for the loop.
  std::vector<std::shared_ptr<Latch>> waiting_;
  std::vector<std::shared_ptr<Latch>> closers_;
  std::vector<Async<>> closing_;
  std::size_t open_ = 0;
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

Call<void> Hub::wait_async() const { return core_->wait(); }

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
  if (!core_->context->options.approve)
    return view->client->tools().call_async(tool->original_name, std::move(arguments), std::move(options));
  return call_once_approved(core_->context, view->client->tools(), {*tool, std::move(arguments.json)},
                            std::move(options));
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
  core_->context->loop.post([core = core_, member = &core_->member(server)] { member->refresh(); });
}

Call<void> Hub::close_async() const { return core_->close(); }

void Hub::close() const noexcept {
  if (!core_) return;
  Call<void> closing = close_async();
  internal::HubContext& context = *core_->context;
  if (context.loop.running_here()) return;
  closing.get();
  context.scope.close(context.loop, internal::callback_patience);
  for (const auto& server : core_->members)
    if (const auto client = server->view()->client) client->close();
}

}  // namespace parley
