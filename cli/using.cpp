// The commands that use one tool, resource or prompt.
#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/content_printer.hpp"
#include "cli/files.hpp"
#include "cli/lookup.hpp"
#include "cli/values.hpp"

namespace parley::cli {
namespace {

/// What `--args` gives. The KEY=VALUE words are checked for form too, before any server starts.
Json given_arguments(const Invocation& given) {
  const std::string& source = given.arguments;
  for (const std::string& word : std::span(given.operands).subspan(1)) with_assignments({}, {&word, 1}, {});
  if (source.empty()) return {};
  const std::string text = source == "-"             ? read_input(source)
                           : source.starts_with('@') ? read_input(source.substr(1))
                                                     : source;
  return reading(source.starts_with('@') ? source.substr(1) : "--args", [&] { return parse_object(text); });
}

/// An open schema lets a mistyped optional argument through, to be ignored.
void warn_of_undeclared(const Json& arguments, const Json& schema) {
  std::vector<std::string> known;
  for (const auto& member : schema["properties"].members()) known.emplace_back(member.key);
  if (known.empty() || schema["additionalProperties"].is_object() || schema["additionalProperties"] == true) return;
  for (const auto& member : arguments.members())
    if (!schema["properties"].contains(member.key))
      warn("the tool declares no argument " + brief(member.key) + "." + suggestion(member.key, known));
}

/// Hands events from callbacks to the main thread.
class EventQueue {
 public:
  using Event = std::variant<ResourceUpdate, SubscriptionEnd>;

  void put(Event event) {
    const std::lock_guard lock(mutex_);
    // When stdout falls this far behind, further updates would tell nothing new: the resource has changed.
    constexpr std::size_t most_waiting = 10'000;
    if (events_.size() >= most_waiting && std::holds_alternative<ResourceUpdate>(event)) return;
    events_.push_back(std::move(event));
    filled_.notify_one();
  }
  Event take() {
    std::unique_lock lock(mutex_);
    if (!filled_.wait(lock, interruption(), [&] { return !events_.empty(); })) throw CancelledError("stopped watching");
    Event event = std::move(events_.front());
    events_.pop_front();
    return event;
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any filled_;
  std::deque<Event> events_;
};

}  // namespace

Exit call_command(const Invocation& given, Target& target) {
  const std::string& name = given.operands.front();
  Json arguments = given_arguments(given);
  const Client& client = target.connect();
  std::vector<Tool> tools;
  try {
    tools = client.tools().list(request_options());
  } catch (const RpcError&) {
    if (!given.no_check) throw;  // Otherwise the list is wanted only for its types.
  }
  const bool unlisted = given.no_check && std::ranges::count(tools, name, &Tool::name) == 0;
  const Json schema = unlisted ? Json() : tool_named(tools, name).input_schema;
  arguments = with_assignments(arguments, std::span(given.operands).subspan(1), schema);
  if (!given.no_check) warn_of_undeclared(arguments, schema);

  CallOptions options = call_options();
  options.check_arguments = options.check_result = !given.no_check;
  const ToolResult result = client.tools().call(name, arguments, options);
  if (result.is_error && !given.json) tell({{"The tool reported an error:", Style::red}});
  // An error's text must not replace the file that a good result would have gone to.
  ContentPrinter printer(given.json, result.is_error ? "" : given.save);
  for (const Content& block : result.content) std::visit(printer, block);
  if (result.structured_content && result.text().empty()) printer.text(result.structured_content->dump({.indent = 2}));
  return printer.finish(to_json(result)) && !result.is_error ? Exit::success : Exit::failed;
}

Exit read_command(const Invocation& given, Target& target) {
  const ReadResult result = target.connect().resources().read(given.operands.front(), call_options());
  ContentPrinter printer(given.json, given.save);
  for (const ResourceContents& contents : result.contents) {
    if (result.contents.size() > 1) printer.aside(contents.uri);
    printer(contents);
  }
  return printer.finish(to_json(result)) ? Exit::success : Exit::failed;
}

Exit prompt_command(const Invocation& given, Target& target) {
  const Json all_text = {{"additionalProperties", {{"type", "string"}}}};
  const Json arguments = with_assignments(given_arguments(given), std::span(given.operands).subspan(1), all_text);
  const PromptResult result = target.connect().prompts().get(given.operands.front(), arguments, call_options());
  ContentPrinter printer(given.json, given.save);
  for (const PromptMessage& message : result.messages) {
    printer.aside(message.role);
    std::visit(printer, message.content);
  }
  return printer.finish(to_json(result)) ? Exit::success : Exit::failed;
}

Exit watch_command(const Invocation& given, Target& target) {
  const auto events = std::make_shared<EventQueue>();
  const auto put = [events](const auto& event) { events->put(event); };
  const Subscription subscription =
      target.connect().resources().subscribe(given.operands.front(), put, {.on_end = put, .call = request_options()});
  tell({{"Watching " + given.operands.front() + ". Ctrl-C stops.", Style::dim}});
  for (std::size_t seen = 0; given.count == 0 || seen < given.count; ++seen) {
    const EventQueue::Event event = events->take();
    if (const auto* end = std::get_if<SubscriptionEnd>(&event))
      throw ConnectionError("the subscription ended: " + end->message);
    const auto& update = std::get<ResourceUpdate>(event);
    if (given.json) {
      print_json(to_json(update), true);
    } else {
      print({{"updated ", Style::green}, one_line(update.uri)});
    }
  }
  return Exit::success;
}

}  // namespace parley::cli
