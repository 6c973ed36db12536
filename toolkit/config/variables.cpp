#include "client/base/text.hpp"
#include "toolkit/config/host_variable.hpp"
#include "toolkit/config/reading.hpp"

namespace parley::internal::config {
namespace {

constexpr int max_nested_defaults = 8;

/// The position of the brace that closes the `${` at the start of `text`.
std::size_t closing_brace(std::string_view text) {
  std::size_t open = 0;
  for (std::size_t position = 0; position < text.size(); ++position) {
    if (text[position] == '{') ++open;
    if (text[position] == '}' && --open == 0) return position;
  }
  throw UsageError("a value has a ${ that is never closed");
}

ConfigInput read_input(const std::string& id, const Json& declared) {
  ConfigInput input{.id = id,
                    .description = std::string(declared["description"].string_or(id)),
                    .password = declared["password"] == Json(true)};
  const Json& fallback = declared["default"];
  if (!fallback.is_null()) input.default_value = fallback.string_or(fallback.dump());
  for (const Json& choice : declared["options"])
    input.choices.emplace_back(choice.string_or(choice["value"].string_or({})));
  return input;
}

}  // namespace

Variables::Variables(const ConfigOptions& options, std::filesystem::path workspace, const Json& inputs)
    : options_(options), workspace_(std::move(workspace)) {
  for (const Json& input : inputs) inputs_.emplace(input["id"].string_or({}), input);
}

std::string Variables::expand(std::string_view text, int depth) {
  if (depth > max_nested_defaults) throw UsageError("the defaults of a variable are nested too deeply");
  std::string expanded;
  for (std::size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    expanded += text.substr(0, start);
    text.remove_prefix(start);
    const std::string_view inside = text.substr(2, closing_brace(text) - 2);
    text.remove_prefix(inside.size() + 3);
    const std::size_t mark = inside.find(":-");
    const std::string_view name = inside.substr(0, mark);
    std::optional<std::string> value = value_of(name);
    if (mark != std::string_view::npos && value.value_or("").empty())
      value = expand(inside.substr(mark + 2), depth + 1);
    if (!value) {
      const bool of_another_kind = name.find(':') != std::string_view::npos && !name.starts_with("env:");
      throw UsageError(concat("the variable ", in_quotes(concat("${", name, "}")),
                              name.starts_with("input:") ? " was given no value"
                              : of_another_kind          ? " is of a kind that only its own host can expand"
                                                         : " is not set"));
    }
    expanded += *value;
  }
  return expanded.append(text);
}

std::string Variables::expand_path(std::string_view text) {
  const bool at_home = text == "~" || text.starts_with("~/");
  return at_home ? expand("${userHome}") + expand(text.substr(1)) : expand(text);
}

std::optional<std::string> Variables::value_of(std::string_view name) {
  if (name.starts_with("env:")) return from_environment(std::string(name.substr(4)));
  if (name.starts_with("input:")) return from_input(std::string(name.substr(6)));
  if (name == "/" || name == "pathSeparator") return std::string(1, char{std::filesystem::path::preferred_separator});
  if (name == "userHome") return from_environment("HOME") ? from_environment("HOME") : from_environment("USERPROFILE");
  if (!workspace_.empty() && (name == "workspaceFolder" || name == "workspaceRoot")) return path_to_utf8(workspace_);
  if (!workspace_.empty() && name == "workspaceFolderBasename") return path_to_utf8(workspace_.filename());
  return from_environment(std::string(name));
}

std::optional<std::string> Variables::from_environment(const std::string& name) const {
  return options_.environment ? options_.environment(name) : host_variable(name);
}

std::optional<std::string> Variables::from_input(const std::string& id) {
  if (const auto known = answers_.find(id); known != answers_.end()) return known->second;
  const ConfigInput input = read_input(id, inputs_[id]);
  const std::optional<std::string> answer = options_.input ? options_.input(input) : std::nullopt;
  return answers_[id] = answer ? answer : input.default_value;
}

}  // namespace parley::internal::config
