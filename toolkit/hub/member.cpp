// One server's connection and status.
#include "toolkit/hub/member.hpp"

#include "client/base/text.hpp"
#include "toolkit/hub/names.hpp"

namespace parley::internal {
namespace {

template <auto GetFacade>
Call<Subscription> watch_facade(const Client& client, Job on_change, SubscribeOptions options) {
  return (client.*GetFacade)().watch_async(std::move(on_change), std::move(options));
}

template <class... Arguments>
void stop_at_close(const std::shared_ptr<Dispatcher>& dispatcher, std::function<void(Arguments...)>& callback) {
  if (!callback) return;
  callback = [dispatcher, inner = std::move(callback)](Arguments... arguments) {
    dispatcher->run([&] { inner(arguments...); });
  };
}

}  // namespace

HubMember::HubMember(std::shared_ptr<HubContext> context, HubServer server, Job on_state)
    : context_(std::move(context)),
      server_(std::move(server)),
      label_(server_label(server_.name)),
      on_state_(std::move(on_state)),
      next_{{.name = server_.name}},
      slow_timer_(context_->loop),
      feeds_{{{"tools", &HubMember::load_tools, watch_facade<&Client::tools>},
              {"resources", &HubMember::load_resources, watch_facade<&Client::resources>},
              {"prompts", &HubMember::load_prompts, watch_facade<&Client::prompts>}}} {
  publish();
}

std::shared_ptr<const HubMember::View> HubMember::view() const {
  refuse_if_inherited(context_->loop);
  const std::lock_guard lock(mutex_);
  return view_;
}

void HubMember::publish() {
  std::shared_ptr<const View> view = std::make_shared<View>(next_);
  const std::lock_guard lock(mutex_);
  view_.swap(view);
}

Job HubMember::later(std::function<void(HubMember&)> action) {
  return [weak = weak_from_this(), loop = context_->loop.shared_from_this(), action = std::move(action)] {
    loop->post([weak, action] {
      if (const auto self = weak.lock(); self && !self->closing_) action(*self);
    });
  };
}

ClientOptions HubMember::client_options() {
  ClientOptions options = server_.options.value_or(context_->options.client);
  options.on_reconnect = [ours = later(&HubMember::reconnected),
                          theirs = std::move(options.on_reconnect)](const ServerDescription& server) {
    ours();
    if (theirs) theirs(server);
  };
  options.on_disconnect = [weak = weak_from_this(),
                           theirs = std::move(options.on_disconnect)](const ConnectionError& why) {
    if (const auto self = weak.lock()) self->later([why](HubMember& member) { member.connection_lost(why); })();
    if (theirs) theirs(why);
  };
  // A server that never connects has no client whose `close` would wait for these.
  stop_at_close(context_->dispatcher, options.on_diagnostic);
  stop_at_close(context_->dispatcher, options.on_trace);
  stop_at_close(context_->dispatcher, options.on_stderr);
  return options;
}

void HubMember::start() {
  started_ = true;
  await_feeds();
  const auto connection = connections_.insert(connections_.end(), run_connection());
  connection->start([this, connection] {
    connections_.erase(connection);
    connection_gone_.raise();
  });
}

void HubMember::await_feeds() {
  slow_ = false;
  ++round_;
  for (Feed& feed : feeds_) feed.awaited = true;
  slow_timer_.start(context_->options.patience, [this] {
    slow_ = true;
    update_status();
  });
  update_status();
}

Async<> HubMember::run_connection() {
  std::shared_ptr<const Client> client;
  try {
    attempt_ = connect_async(server_.endpoint, client_options());
    Client connected = co_await result_of(context_->loop, *attempt_);
    client = std::make_shared<Client>(std::move(connected));
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
  attempt_.reset();
  if (!client) {
    update_status();
    co_return;
  }

  next_.client = client;
  publish();
  if (!closing_) {
    for (Feed& feed : feeds_) {
      feed.task = follow(feed);
      feed.task.start();
    }
    co_await disconnected_.next();
  }
  const Call<void> closing = client->close_async();
  co_await result_of(context_->loop, closing);
}

void HubMember::connection_lost(const ConnectionError& why) {
  // The client may have connected again since, or been replaced.
  if (!next_.client || failure_ || next_.client->connected()) return;
  if (next_.client->recoverable()) {
    loss_ = std::make_exception_ptr(why);
    update_status();
  } else {
    give_up(std::make_exception_ptr(why));
  }
}

void HubMember::give_up(std::exception_ptr why) {
  if (!failure_) failure_ = std::move(why);
  disconnect();
  update_status();
}

void HubMember::reconnected() {
  if (!next_.client) return;
  if (next_.client->connected()) loss_ = nullptr;
  // It may be another version of the server. A watched list hears of that through its renewed subscription.
  for (Feed& feed : feeds_)
    if (!feed.watched) feed.stale.raise();
  update_status();
}

void HubMember::refresh() {
  if (closing_ || !started_) return;
  if (state() == ServerState::failed) {
    disconnect();
    failure_ = loss_ = nullptr;
    started_ = false;
    update_status();
  } else if (next_.client) {
    await_feeds();
    for (Feed& feed : feeds_) feed.stale.raise();
  }
}

void HubMember::disconnect() {
  if (attempt_) attempt_->cancel();
  for (Feed& feed : feeds_) {
    feed.task = {};
    feed.rewatch = {};
    feed.subscription.reset();
    feed.watched = false;
    feed.error = nullptr;
    feed.unwatched_why.clear();
  }
  if (!next_.client) return;
  next_.listings = {};
  // After `close` the hub's owner still waits for the client's callbacks.
  if (!closing_) next_.client = nullptr;
  publish();
  context_->announce_change();
  disconnected_.raise();
}

Async<> HubMember::close() {
  closing_ = true;
  started_ = true;
  give_up(hub_closed_error());
  while (!connections_.empty()) co_await connection_gone_;
}

ServerStatus HubMember::judge() const {
  const auto faulty = [&](ServerState state, const std::exception_ptr& error, std::string_view context = {}) {
    return ServerStatus{name(), state, concat(context, message_of(error)), error};
  };
  if (!started_) return {name(), ServerState::queued};
  if (failure_) return faulty(ServerState::failed, failure_);
  for (const Feed& feed : feeds_) {
    if (!feed.awaited) continue;
    if (!slow_) return {name(), ServerState::connecting};
    return {name(), ServerState::slow,
            concat("it has not ", next_.client ? concat("listed its ", feed.capability) : "answered", " after ",
                   std::to_string(context_->options.patience.count()), " ms")};
  }
  const bool serves = std::apply([](const auto&... listing) { return (... || listing); }, next_.listings);
  if (loss_) return faulty(ServerState::lost, loss_);
  for (const Feed& feed : feeds_)
    if (feed.error)
      return faulty(serves ? ServerState::ready : ServerState::failed, feed.error,
                    concat("its ", feed.capability, " could not be listed: "));
  for (const Feed& feed : feeds_)
    if (!feed.unwatched_why.empty())
      return {name(), ServerState::ready,
              concat("changes to its ", feed.capability, " go unheard: ", feed.unwatched_why)};
  return {name(), ServerState::ready};
}

void HubMember::update_status() {
  ServerStatus status = judge();
  if (status.state != ServerState::connecting) slow_timer_.stop();
  if (status.state == state() && status.problem == next_.status.problem) return;
  next_.status = status;
  publish();
  context_->announce(std::move(status));
  on_state_();
}

}  // namespace parley::internal
