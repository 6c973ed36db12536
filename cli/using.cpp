// The commands that use one tool, resource or prompt.
#include <algorithm>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <mutex>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/lookup.hpp"
#include "cli/values.hpp"

namespace parley::cli {
namespace {

/// Shows content to a person, and saves it for `--save`: each binary block, or else the text.
class ContentPrinter {
 public:
  explicit ContentPrinter(const Invocation& given) : given_(given) {}

  void operator()(const TextContent& block) { text(block.text); }
  template <Medium Kind>
  void operator()(const MediaContent<Kind>& block) {
    binary(block.mime_type, block.data);
  }
  void operator()(const ResourceLink& link) { aside("link to " + link.uri); }
  void operator()(const EmbeddedResource& block) {
    aside(block.resource.uri);
    (*this)(block.resource);
  }
  void operator()(const ResourceContents& contents) {
    contents.blob ? binary(contents.mime_type.value_or("binary"), *contents.blob) : text(contents.text.value_or(""));
  }
  void operator()(const UnknownContent& block) { aside(brief(to_json(block))); }

  void aside(const std::string& words) const {
    if (!given_.json) print({{'[' + one_line(words) + ']', Style::dim}});
  }
  void text(const std::string& content) {
    if (!given_.save.empty()) {
      text_.append(text_.empty() ? "" : "\n").append(content);
    } else if (!given_.json) {
      print({content});
    }
  }
  void finish(const Json& result) {
    if (!given_.save.empty() && saved_ == 0)
      aside("text, " + counted(text_.size(), "byte") + ", saved to " + save(text_));
    else if (!text_.empty() && !given_.json)
      print({text_});
    if (given_.json) print_json(result);
  }

 private:
  void binary(const std::string& type, std::string_view base64) {
    if (given_.json && given_.save.empty()) return;
    Bytes bytes;
    try {
      bytes = decode_base64(base64);
    } catch (const ValidationError& error) {
      throw ProtocolError(std::string("the server sent bad binary content: ") + error.what());
    }
    const std::string what = type + ", " + counted(bytes.size(), "byte");
    if (given_.save.empty()) return aside(what + "; --save FILE keeps it");
    aside(what + ", saved to " + save({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  }

  /// Later blocks go to numbered files. No name comes from the server.
  std::string save(std::string_view content) {
    std::filesystem::path path = given_.save;
    if (++saved_ > 1)
      path.replace_filename(path.stem().string() + '-' + std::to_string(saved_) + path.extension().string());
    write_output(path.string(), content);
    return path.string();
  }

  const Invocation& given_;
  std::string text_;
  std::size_t saved_ = 0;
};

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
class Inbox {
 public:
  using Event = std::variant<ResourceUpdate, SubscriptionEnd>;

  void put(Event event) {
    const std::lock_guard lock(mutex_);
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
  Invocation shown = given;
  if (result.is_error) shown.save.clear();
  ContentPrinter printer(shown);
  for (const Content& block : result.content) std::visit(printer, block);
  if (result.structured_content && result.text().empty()) printer.text(result.structured_content->dump({.indent = 2}));
  printer.finish(to_json(result));
  return result.is_error ? Exit::failed : Exit::success;
}

Exit read_command(const Invocation& given, Target& target) {
  const ReadResult result = target.connect().resources().read(given.operands.front(), call_options());
  ContentPrinter printer(given);
  for (const ResourceContents& contents : result.contents) {
    if (result.contents.size() > 1) printer.aside(contents.uri);
    printer(contents);
  }
  printer.finish(to_json(result));
  return Exit::success;
}

Exit prompt_command(const Invocation& given, Target& target) {
  const Json all_text = {{"additionalProperties", {{"type", "string"}}}};
  const Json arguments = with_assignments(given_arguments(given), std::span(given.operands).subspan(1), all_text);
  const PromptResult result = target.connect().prompts().get(given.operands.front(), arguments, call_options());
  ContentPrinter printer(given);
  for (const PromptMessage& message : result.messages) {
    printer.aside(message.role);
    std::visit(printer, message.content);
  }
  printer.finish(to_json(result));
  return Exit::success;
}

Exit watch_command(const Invocation& given, Target& target) {
  const auto inbox = std::make_shared<Inbox>();
  const auto put = [inbox](const auto& event) { inbox->put(event); };
  const Subscription subscription =
      target.connect().resources().subscribe(given.operands.front(), put, {.on_end = put, .call = request_options()});
  tell({{"Watching " + given.operands.front() + ". Ctrl-C stops.", Style::dim}});
  for (std::size_t seen = 0; given.count == 0 || seen < given.count; ++seen) {
    const Inbox::Event event = inbox->take();
    if (const auto* end = std::get_if<SubscriptionEnd>(&event))
      throw ConnectionError("the subscription ended: " + end->message);
    const auto& update = std::get<ResourceUpdate>(event);
    given.json ? print_json(to_json(update), true) : print({{"updated ", Style::green}, one_line(update.uri)});
  }
  return Exit::success;
}

}  // namespace parley::cli
