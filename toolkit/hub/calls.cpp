// How a call through a hub reaches its server.
#include <algorithm>

#include "client/base/text.hpp"
#include "parley/definition_check.hpp"
#include "parley/model_apis.hpp"
#include "toolkit/hub/discovery.hpp"
#include "toolkit/hub/names.hpp"

namespace parley {
namespace internal {
namespace {

using ServerView = HubMember::View;

/// Starts a call on a server that has a client.
template <class T>
using Sender = std::function<Call<T>(const ServerView& server, CallOptions options)>;

template <class T>
Async<T> ending_with(std::function<T()> outcome) {
  co_return outcome();
}

/// The call that `start` returns, or one that fails with what it throws.
template <class T>
Call<T> call_or_failure(const HubCore& core, auto start) {
  try {
    if (core.context->closed) std::rethrow_exception(hub_closed_error());
    return start();
  } catch (const Error&) {
    const auto fail = [error = std::current_exception()]() -> T { std::rethrow_exception(error); };
    return start_call(core.context->dispatcher, "the call", ending_with<T>(fail));
  }
}

template <class T>
Call<T> send_now(const ServerView& server, const Sender<T>& send, CallOptions options) {
  if (!server.client) throw_unavailable(server.status);
  try {
    return send(server, std::move(options));
  } catch (const Error&) {
    std::rethrow_exception(with_server_name(std::current_exception(), server.status.name));
  }
}

/// A call that waits for its server to start, or to list its tools.
template <class T>
struct WaitingCall {
  SharedMember member;
  Sender<T> send;
  CallOptions options;
  std::optional<Call<T>> sent{};
};

template <class T>
Async<T> send_when_usable(Loop& loop, std::shared_ptr<WaitingCall<T>> call) {
  std::optional<Duration>& timeout = call->options.timeout;
  const TimePoint start = loop.now();
  {
    Signal over;
    Timer limit(loop);
    if (timeout) limit.start(*timeout, [&over] { over.raise(); });
    Async<> waiting = call->member->until_usable(std::same_as<T, ToolResult>);
    waiting.start([&over] { over.raise(); });
    co_await over;
    if (waiting.running())
      throw_for_server(call->member->name(), TimeoutError(concat("the server was not ready within ",
                                                                 std::to_string(timeout->count()), " ms")));
    waiting.result();
  }
  if (timeout) *timeout -= std::chrono::floor<Duration>(loop.now() - start);
  call->sent = send_now(*call->member->view(), call->send, std::move(call->options));
  co_return co_await result_of(loop, *call->sent);
}

/// A server with a snapshot is started first, and its tools are compared with the snapshot if they may have changed.
template <class T>
Call<T> send_to(const HubCore& core, const SharedMember& member, const ServerView& server, Sender<T> send,
                CallOptions options) {
  Loop& loop = core.context->loop;
  const bool must_wait = server.stored && server.status.state != ServerState::disabled &&
                         (!server.client || (std::same_as<T, ToolResult> && loop.now() >= server.tools_current_until));
  if (!must_wait) return send_now(server, send, std::move(options));

  const std::stop_token stop = options.stop;
  const auto waiting = std::make_shared<WaitingCall<T>>(WaitingCall<T>{member, std::move(send), std::move(options)});
  const Call<T> call = start_call(core.context->dispatcher, "the call", send_when_usable(loop, waiting), stop);
  return Call<T>(CallAccess::running(call).shared_from_this(), [waiting](detail::Pending& ended) {
    // Waiting for the client's own call is what keeps its reports of progress from coming after the result.
    if (waiting->sent) CallAccess::running(*waiting->sent).wait();
    return detail::take_value<T>(ended);
  });
}

SharedMember offered_member(const HubCore& core, std::string_view server) {
  SharedMember member = core.roster()->named(server);
  if (!offers_server(core.context->options, server))
    throw_for_server(server, UsageError("the hub's rules shut out this server"));
  return member;
}

UsageError no_such_entry(std::string_view kind, std::string_view name) {
  return UsageError(concat("there is no ", kind, " ", in_quotes(name)));
}

RefusedError held_back(std::string_view tool) {
  return RefusedError(
      concat("tool ", in_quotes(tool), " is new or has changed, and is held back until it is accepted"));
}

/// The entry with this name in the catalogue. It lasts as long as the view.
template <class Definition>
const Offered<Definition>& find_entry(const ServerView& server, std::string_view kind, std::string_view name) {
  const Listing<Definition>* listing = server.listing<Definition>();
  if (const auto* found = listing != nullptr ? listing->find(name) : nullptr) return *found;
  const ServerState state = server.status.state;
  if (listing == nullptr && state != ServerState::ready && state != ServerState::stored)
    throw_unavailable(server.status);
  if constexpr (std::same_as<Definition, Tool>) {
    const auto has_the_name = [&](const HeldTool& held) { return held.tool.name == name; };
    if (listing != nullptr && std::ranges::any_of(listing->held, has_the_name))
      throw_for_server(server.status.name, held_back(name));
  }
  throw_for_server(server.status.name, no_such_entry(kind, name));
}

/// Has the hub's approval asked in place of the call's own.
void ask_the_hub(const std::shared_ptr<HubContext>& context, const Offered<Tool>& tool, CallOptions& options) {
  options.approve = [context, name = tool.name, server = tool.server, tag = options.tag](
                        const Tool& definition, const Json& arguments, Reply<bool> reply) {
    ToolUse use{{definition, server, definition.name}, arguments, tag};
    use.tool.name = name;
    context->options.approve(use, std::move(reply));
  };
}

/// Holds a call to the definition that was accepted, since the client hears of a change before the hub does.
class AcceptedDefinition final : public detail::DefinitionCheck {
 public:
  AcceptedDefinition(SharedMember member, const Offered<Tool>& tool)
      : member_(std::move(member)), hub_name_(tool.name), accepted_(as_served(tool)) {}

  [[nodiscard]] Action action() const noexcept override { return Action::call_tool; }
  [[nodiscard]] std::string_view name() const noexcept override { return accepted_.name; }

  void check(const Json& definition, const ServerDescription& /*server*/) override {
    Tool live;
    detail::Decoder tolerant([](const Violation& /*reported_by_the_listing*/) {});
    if (tolerant.read(definition, live, {}) && same_definition(live, accepted_)) return;
    member_->doubt_tools();
    if (definition.is_null()) throw no_such_entry("tool", hub_name_);
    throw held_back(hub_name_);
  }

 private:
  SharedMember member_;
  std::string hub_name_;
  Tool accepted_;
};

Call<ToolResult> start_tool_call(const HubCore& core, std::string_view name, Json arguments, CallOptions options) {
  name = restore_tool_name(name);
  const SharedMember member = core.roster()->owner_of(name);
  if (!member) throw no_such_entry("tool", name);
  const auto view = member->view_for_use();
  // A name that is wrong starts no server.
  find_entry<Tool>(*view, "tool", name);
  options.check_arguments = options.check_arguments.value_or(true);
  const auto send = [context = core.context, member, name = std::string(name), arguments = std::move(arguments)](
                        const ServerView& server, CallOptions call) {
    const Offered<Tool>& tool = find_entry<Tool>(server, "tool", name);
    if (context->options.approve) ask_the_hub(context, tool, call);
    if (server.stored) call.check_definition = std::make_shared<AcceptedDefinition>(member, tool);
    return server.client->tools().call_async(tool.original_name, restore_arguments(tool, arguments), std::move(call));
  };
  return send_to<ToolResult>(core, member, *view, send, std::move(options));
}

}  // namespace
}  // namespace internal

Call<ToolResult> Hub::call_async(std::string_view name, Arguments arguments, CallOptions options) const {
  using namespace internal;
  return call_or_failure<ToolResult>(*core_, [&] {
    if (name == search_tool_name) {
      const auto found = [result = run_search_tool(*core_, arguments.json)] { return result; };
      return start_call(core_->context->dispatcher, "the search", ending_with<ToolResult>(found), options.stop);
    }
    if (name != call_tool_name) return start_tool_call(*core_, name, std::move(arguments.json), std::move(options));
    const auto [inner_name, inner_arguments] = read_call_tool(arguments.json);
    return start_tool_call(*core_, inner_name, inner_arguments, std::move(options));
  });
}

Call<ReadResult> Hub::read_async(std::string_view server, std::string_view uri, CallOptions options) const {
  using namespace internal;
  return call_or_failure<ReadResult>(*core_, [&] {
    const SharedMember member = offered_member(*core_, server);
    const auto send = [uri = std::string(uri)](const ServerView& view, CallOptions call) {
      return view.client->resources().read_async(uri, std::move(call));
    };
    return send_to<ReadResult>(*core_, member, *member->view(), send, std::move(options));
  });
}

bool Hub::offers(std::string_view server) const {
  return internal::offers_server(core_->context->options, core_->roster()->named(server)->name());
}

Call<std::shared_ptr<const Client>> Hub::open_async(std::string_view server, CallOptions options) const {
  using namespace internal;
  using Opened = std::shared_ptr<const Client>;
  return call_or_failure<Opened>(*core_, [&] {
    const SharedMember member = offered_member(*core_, server);
    const auto hand_over = [dispatcher = core_->context->dispatcher](const ServerView& view,
                                                                     const CallOptions& /*call*/) {
      return start_call(dispatcher, "the call", ending_with<Opened>([client = view.client] { return client; }));
    };
    return send_to<Opened>(*core_, member, *member->view(), hand_over, std::move(options));
  });
}

Call<PromptResult> Hub::prompt_async(std::string_view name, Json arguments, CallOptions options) const {
  using namespace internal;
  return call_or_failure<PromptResult>(*core_, [&] {
    const SharedMember member = core_->roster()->owner_of(name);
    if (!member) throw no_such_entry("prompt", name);
    const auto server = member->view_for_use();
    const auto send = [original = find_entry<Prompt>(*server, "prompt", name).original_name, arguments](
                          const ServerView& view, CallOptions call) {
      return view.client->prompts().get_async(original, arguments, std::move(call));
    };
    return send_to<PromptResult>(*core_, member, *server, send, std::move(options));
  });
}

}  // namespace parley
