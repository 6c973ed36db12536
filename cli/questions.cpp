#include "cli/questions.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "cli/console.hpp"
#include "cli/values.hpp"
#include "parley/schema.hpp"

namespace parley::cli {
namespace {

/// The person ended the input, or nobody waits for the answer any more.
struct Dismissed {};

/// The terminal, for one question at a time. Waiting for it ends when nobody wants the answer any more.
class TerminalTurn {
 public:
  explicit TerminalTurn(const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    freed.wait(lock, stop, [] { return !taken; });
    if (stop.stop_requested()) throw Dismissed();
    taken = true;
  }
  TerminalTurn(const TerminalTurn&) = delete;
  TerminalTurn& operator=(const TerminalTurn&) = delete;
  ~TerminalTurn() {
    const std::lock_guard lock(mutex);
    taken = false;
    freed.notify_all();
  }

 private:
  static inline std::mutex mutex;
  static inline std::condition_variable_any freed;
  static inline bool taken = false;
};

std::string answer_to(const Row& prompt, const std::stop_token& stop, bool echo = true) {
  if (const auto line = read_line([&] { tell(prompt, false); }, stop, echo)) return *line;
  tell({""});
  throw Dismissed();
}

bool agrees(const std::string& question, bool usually, const std::stop_token& stop) {
  while (true) {
    const std::string answer = lower_case(answer_to({question, usually ? " [Y/n] " : " [y/N] "}, stop));
    if (answer.empty()) return usually;
    if (answer == "y" || answer == "yes" || answer == "n" || answer == "no") return answer.front() == 'y';
  }
}

/// What may be typed, in a few words.
std::string hint_for(const Json& field) {
  if (field["type"] == "boolean") return "y/n";
  if (field["type"] == "array") return "any of, with commas: " + hint_for(field["items"]);
  std::string choices;
  const auto add = [&](const Json& value, const Json& title) {
    choices.append(choices.empty() ? "" : " | ").append(value.is_string() ? value.as_string() : value.dump());
    if (title.is_string()) choices.append(" = ").append(title.as_string());
  };
  for (std::size_t index = 0; index < field["enum"].size(); ++index)
    add(field["enum"][index], field["enumNames"][index]);
  for (const char* keyword : {"oneOf", "anyOf"})
    for (const Json& choice : field[keyword]) add(choice["const"], choice["title"]);
  return choices.empty() ? std::string(field["format"].string_or(field["type"].string_or("text"))) : choices;
}

Json value_from(const std::string& answer, const Json& field) {
  const std::string word = lower_case(answer);
  if (field["type"] == "boolean" && (word == "y" || word == "yes" || word == "n" || word == "no"))
    return word.front() == 'y';
  if (field["type"] == "object") return answer;
  if (field["type"] != "array") return typed_value(answer, field, field);
  Json items = Json::array();
  for (std::size_t start = 0; (start = answer.find_first_not_of(", ", start)) != std::string::npos;) {
    const std::string item = answer.substr(start, answer.find(',', start) - start);
    items.push_back(item.substr(0, item.find_last_not_of(' ') + 1));
    start += item.size();
  }
  return items;
}

/// Nothing for a field that is left out.
std::optional<Json> ask_field(std::string_view name, const Json& field, bool required, const std::stop_token& stop) {
  if (field["description"].is_string()) tell({{"  " + one_line(field["description"].as_string()), Style::dim}});
  const Json* fallback = field.find("default");
  const Row prompt{{"  " + one_line(field["title"].string_or(name)), Style::bold},
                   " (" + one_line(hint_for(field)) + (required ? ", required)" : ")"),
                   fallback != nullptr ? " [" + brief(*fallback) + "]: " : ": "};
  const Schema schema(field);
  while (true) {
    const std::string answer = answer_to(prompt, stop);
    if (answer.empty() && fallback != nullptr) return *fallback;
    if (answer.empty() && !required) return std::nullopt;
    if (answer.empty()) continue;
    Json value = value_from(answer, field);
    const Verdict verdict = schema.validate(value);
    if (verdict.violations.empty()) return value;
    tell({{"  It " + verdict.violations.front().message, Style::red}});
  }
}

void converse(const std::string& message, const Reply<ElicitResult>& reply, auto rest) {
  try {
    const TerminalTurn turn(reply.stop_token());
    tell({{"The server asks: ", Style::yellow}, message});
    reply(rest(reply.stop_token()));
  } catch (const Dismissed&) {
    // After Ctrl-C the call itself is being cancelled, and an answer would let it finish instead.
    if (interrupting_signal() == 0) reply(ElicitResult::cancel());
  }
}

}  // namespace

bool can_ask() { return !output_is_captured() && is_terminal(Stream::in) && is_terminal(Stream::err); }

void ask_form(const FormRequest& request, const Reply<ElicitResult>& reply) {
  converse(request.message, reply, [&](const std::stop_token& stop) {
    const Json& fields = request.schema["properties"];
    // With no fields the question is itself the confirmation, which Enter alone must not give.
    if (!agrees(fields.empty() ? "Accept?" : "Answer?", !fields.empty(), stop)) return ElicitResult::decline();
    const Json& required = request.schema["required"];
    Json values;
    for (const auto& [name, field] : fields.members())
      if (const auto value = ask_field(name, field, std::ranges::count(required, Json(name)) != 0, stop))
        values.set(name, *value);
    return ElicitResult::accept(values);
  });
}

void ask_to_visit(const UrlRequest& request, const Reply<ElicitResult>& reply) {
  converse(request.message, reply, [&](const std::stop_token& stop) {
    tell({{"  " + one_line(request.url), Style::bold}});
    if (!agrees("Open this page?", false, stop)) return ElicitResult::decline();
    if (!open_in_browser(request.url)) tell({"No browser could be started on it. Open it yourself."});
    answer_to({"Press Enter when you are done there. "}, stop);
    return ElicitResult{ElicitAction::accept};
  });
}

bool ask_to_confirm_issuer(const std::string& issuer, const std::string& server) {
  tell({one_line(server), " takes its tokens from ", {one_line(issuer), Style::bold}});
  try {
    return agrees("Is the client registered there, so that its secret may be sent?", false, {});
  } catch (const Dismissed&) {
    return false;
  }
}

std::optional<std::string> ask_config_input(const ConfigInput& input) {
  Row prompt{{one_line(input.description.empty() ? input.id : input.description), Style::bold}};
  if (!input.choices.empty()) prompt.emplace_back(' ' + brief(Json::array(input.choices)));
  prompt.emplace_back(input.default_value && !input.password ? " [" + *input.default_value + "]: " : ": ");
  try {
    const std::string answer = answer_to(prompt, {}, !input.password);
    return answer.empty() ? std::nullopt : std::optional(answer);
  } catch (const Dismissed&) {
    throw CancelledError("no value was given for " + brief(input.id));
  }
}

}  // namespace parley::cli
