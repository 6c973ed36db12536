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

std::string problem_of(const std::exception_ptr& error, std::string_view server) {
  const std::string message = message_of(error);
  const std::string prefix = concat(in_quotes(server), ": ");
  return message.starts_with(prefix) ? message.substr(prefix.size()) : message;
}

void throw_unavailable(const ServerStatus& status) {
  std::string_view why = status.problem;
  if (why.empty()) why = status.state == ServerState::disabled ? "it is disabled" : "it is still starting";
  throw_for_server(status.name,
                   ConnectionError(concat("the server is not available: ", why), {.delivery = Delivery::not_sent}));
}

HubMember::HubMember(std::shared_ptr<HubContext> context, Observers observers, std::shared_ptr<const ServerSetup> setup,
                     std::shared_ptr<const Snapshot> stored, bool switched_off)
    : context_(std::move(context)),
      observers_(std::move(observers)),
      setup_(std::move(setup)),
      label_(server_label(name())),
      switched_off_(switched_off),
      next_{.status = {}, .stored = std::move(stored)},
      slow_timer_(context_->loop),
      feeds_{{{"tools", "its tools could not be listed", &HubMember::load_tools, watch_facade<&Client::tools>,
               Timer(context_->loop)},
              {"resources", "its resources could not be listed", &HubMember::load_resources,
               watch_facade<&Client::resources>, Timer(context_->loop)},
              {"prompts", "its prompts could not be listed", &HubMember::load_prompts, watch_facade<&Client::prompts>,
               Timer(context_->loop)},
              {"logging", "its log could not be followed", &HubMember::load_log, nullptr, Timer(context_->loop)}}} {
  // A faulty entry shows at once, although the server has a snapshot.
  wanted_ = setup_->entry && !setup_->entry->error.empty();
  if (!disabled() && !wanted_) offer_stored();
  next_.status = judge();
  publish();
}

std::shared_ptr<const HubMember::View> HubMember::view() const {
  refuse_if_inherited(context_->loop);
  const std::lock_guard lock(mutex_);
  return view_;
}

std::shared_ptr<const HubMember::View> HubMember::view_for_use() {
  std::shared_ptr<const View> present = view();
  if (present->expiry != TimePoint::max() && context_->loop.now() >= present->expiry)
    later (&HubMember::renew_expired)();
  return present;
}

void HubMember::publish() {
  const Feed& tools = tools_feed();
  const bool current = tools.served == tools.requested && !tools.error && !loss_;
  next_.tools_current_until = current ? tools.expiry : TimePoint::min();
  next_.expiry = loss_ ? TimePoint::max() : std::ranges::min_element(feeds_, {}, &Feed::expiry)->expiry;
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
  ClientOptions options = setup_->options;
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
  for (Feed& feed : feeds_) {
    feed.needed_for_ready = ++feed.requested;
    feed.changed = true;
  }
  slow_timer_.start(context_->options.patience, [this] {
    slow_ = true;
    update_status();
  });
  update_status();
}

Async<> HubMember::run_connection() {
  std::shared_ptr<const Client> client;
  try {
    attempt_ = connect_async(setup_->server.endpoint, client_options());
    Client connected = co_await result_of(context_->loop, *attempt_);
    client = std::make_shared<Client>(std::move(connected));
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
  attempt_.reset();
  if (!client) {
    give_up(failure_);
    co_return;
  }

  if (!closing_) {
    next_.client = client;
    for (Feed& feed : feeds_) {
      feed.task = follow(feed);
      feed.task.start();
    }
    update_status();
    co_await disconnected_.next();
  }
  const Call<void> closing = client->close_async();
  co_await result_of(context_->loop, closing);
  context_->keep_until_quiet(client);
}

Async<> HubMember::until_usable(bool list_tools) {
  if (!std::exchange(wanted_, true)) update_status();
  Feed& tools = tools_feed();
  // Calls that come together share one listing. None waits out a delay, since the application sets their pace.
  if (list_tools && next_.client && (tools.served == tools.requested || tools.delay.running())) {
    tools.delay.stop();
    ++tools.requested;
    tools.due.raise();
  }
  while (!failure_ && !next_.client) co_await progressed_.next();
  const std::size_t needed = list_tools ? tools.requested : 0;
  while (!failure_ && tools.served < needed) co_await progressed_.next();
  if (failure_) throw_unavailable(next_.status);
  if (list_tools && tools.error) std::rethrow_exception(tools.error);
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
  // It may be another version of the server.
  for (Feed& feed : feeds_) on_changed(feed);
  update_status();
}

void HubMember::refresh() {
  if (closing_) return;
  wanted_ = true;
  if (state() == ServerState::failed) {
    disconnect();
    failure_ = loss_ = nullptr;
    started_ = false;
    offer_stored();
  } else if (next_.client) {
    await_feeds();
    for (Feed& feed : feeds_) feed.due.raise();
  }
  update_status();
}

void HubMember::disconnect() {
  if (attempt_) attempt_->cancel();
  for (Feed& feed : feeds_) {
    feed.task = {};
    feed.rewatch = {};
    feed.delay.stop();
    feed.subscription.reset();
    feed.watched = false;
    feed.renewal = 0;
    feed.expiry = TimePoint::max();
    feed.error = nullptr;
    feed.unwatched_why.clear();
  }
  next_.listings = {};
  next_.client = nullptr;
  disconnected_.raise();
}

Async<> HubMember::close(std::exception_ptr why) {
  closing_ = true;
  give_up(std::move(why));
  while (!connections_.empty()) co_await connection_gone_.next();
}

ServerStatus HubMember::judge() const {
  const auto faulty = [&](ServerState state, const std::exception_ptr& error, std::string_view context = {}) {
    return ServerStatus{name(), state, concat(context, problem_of(error, name())), with_server_name(error, name())};
  };
  if (disabled()) return {name(), ServerState::disabled};
  if (failure_) return faulty(ServerState::failed, failure_);
  if (!started_) return {name(), next_.stored && !wanted_ ? ServerState::stored : ServerState::queued};
  for (const Feed& feed : feeds_) {
    if (feed.served >= feed.needed_for_ready) continue;
    if (!slow_) return {name(), ServerState::connecting};
    return {name(), ServerState::slow,
            concat("it has not answered", next_.client ? concat(" about its ", feed.capability) : "", " after ",
                   std::to_string(context_->options.patience.count()), " ms")};
  }
  const bool serves = std::apply([](const auto&... listing) { return (... || listing); }, next_.listings);
  if (loss_) return faulty(ServerState::lost, loss_);
  for (const Feed& feed : feeds_)
    if (feed.error)
      return faulty(serves ? ServerState::ready : ServerState::failed, feed.error, concat(feed.failure, ": "));
  if (const auto* tools = next_.listing<Tool>(); tools != nullptr && !tools->held.empty())
    return {name(), ServerState::ready,
            concat("tools held back until they are accepted: ", std::to_string(tools->held.size()))};
  for (const Feed& feed : feeds_)
    if (!feed.unwatched_why.empty())
      return {name(), ServerState::ready,
              concat("changes to its ", feed.capability, " go unheard: ", feed.unwatched_why)};
  return {name(), ServerState::ready};
}

void HubMember::update_status() {
  const std::shared_ptr<const View> before = view();
  next_.status = judge();
  if (state() != ServerState::connecting) slow_timer_.stop();
  publish();
  if (!closing_ && (state() != before->status.state || next_.status.problem != before->status.problem))
    context_->announce(next_.status);
  if (next_.listings != before->listings) observers_.on_listing();
  observers_.on_progress();
  progressed_.raise();
}

}  // namespace parley::internal
