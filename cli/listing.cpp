// The commands that say what a server offers.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/lookup.hpp"

namespace parley::cli {
namespace {

template <class Item>
Exit print_list(const Invocation& given, const std::vector<Item>& items, const std::vector<std::string>& headings,
                auto row_of) {
  const std::string_view key = list_key(items.data());
  if (given.json) {
    print_json({{key, to_json(items)}});
    return Exit::success;
  }
  std::vector<Row> rows;
  rows.reserve(items.size());
  for (const Item& item : items) {
    Row& row = rows.emplace_back(row_of(item));
    row.front().style = Style::bold;
    row.emplace_back(item.description.value_or(item.title.value_or("")));
  }
  print_table(headings, rows);
  if (rows.empty()) tell({"The server has no " + std::string(given.command->name) + "."});
  return Exit::success;
}

void add_argument(std::string& list, std::string_view name, bool required) {
  list.append(list.empty() ? "" : " ").append(required ? "" : "[").append(name).append(required ? "" : "]");
}

void describe_tool(const Tool& tool) {
  print({{tool.name, Style::bold}});
  if (tool.description) print({*tool.description});
  const Json json = to_json(tool);
  for (const char* part : {"annotations", "inputSchema", "outputSchema"})
    if (json.contains(part)) print({"\n", {std::string(part) + ": ", Style::dim}, json[part].dump({.indent = 2})});
}

}  // namespace

std::string arguments_of(const Json& schema) {
  std::string list;
  for (const auto& member : schema["properties"].members())
    add_argument(list, member.key, std::ranges::count(schema["required"], Json(member.key)) != 0);
  return is_terminal(Stream::out) ? one_line(list, 32) : list;
}

const Tool& tool_named(const std::vector<Tool>& tools, const std::string& name) {
  if (const auto found = std::ranges::find(tools, name, &Tool::name); found != tools.end()) return *found;
  std::vector<std::string> known;
  known.reserve(tools.size());
  for (const Tool& tool : tools) known.push_back(tool.name);
  const std::string hint = suggestion(name, known);
  throw UsageError("the server has no tool " + brief(name) + "." +
                   (hint.empty() ? " It has " + brief(Json::array(known)) : hint));
}

Exit info_command(const Invocation& given, Target& target) {
  const ServerDescription server = target.connect().server();
  if (given.json) {
    Json json = {{"protocolVersion", to_string(server.revision)},
                 {"serverInfo", to_json(server.info)},
                 {"capabilities", server.capabilities.json()},
                 {"clientCapabilities", server.client_capabilities}};
    print_json(server.instructions ? json.set("instructions", *server.instructions) : json);
    return Exit::success;
  }
  std::vector<Row> rows{{{"server", Style::dim}, {server.info.name + ' ' + server.info.version, Style::bold}},
                        {{"revision", Style::dim}, std::string(to_string(server.revision))}};
  for (const std::string& path : server.capabilities.paths()) rows.push_back({{"capability", Style::dim}, path});
  print_table({}, rows, false);
  if (server.instructions) print({"\n", *server.instructions});
  return Exit::success;
}

Exit tools_command(const Invocation& given, Target& target) {
  const auto tools = target.connect().tools().list(request_options());
  if (given.operands.empty())
    return print_list(given, tools, {"TOOL", "ARGUMENTS", "DESCRIPTION"}, [](const Tool& tool) {
      return Row{tool.name, arguments_of(tool.input_schema)};
    });
  const Tool& tool = tool_named(tools, given.operands.front());
  if (given.json) {
    print_json(to_json(tool));
  } else {
    describe_tool(tool);
  }
  return Exit::success;
}

Exit resources_command(const Invocation& given, Target& target) {
  return print_list(given, target.connect().resources().list(request_options()), {"URI", "NAME", "TYPE", "DESCRIPTION"},
                    [](const Resource& each) {
                      return Row{each.uri, each.name, each.mime_type.value_or("")};
                    });
}

Exit templates_command(const Invocation& given, Target& target) {
  return print_list(given, target.connect().resources().templates(request_options()),
                    {"TEMPLATE", "NAME", "DESCRIPTION"}, [](const ResourceTemplate& each) {
                      return Row{each.uri_template, each.name};
                    });
}

Exit prompts_command(const Invocation& given, Target& target) {
  return print_list(given, target.connect().prompts().list(request_options()), {"PROMPT", "ARGUMENTS", "DESCRIPTION"},
                    [](const Prompt& prompt) {
                      std::string list;
                      for (const PromptArgument& argument : prompt.arguments)
                        add_argument(list, argument.name, argument.required);
                      return Row{prompt.name, list};
                    });
}

Exit require_command(const Invocation& given, Target& target) {
  const Client& client = target.connect();
  client.require(given.operands);
  Json declared;
  std::vector<Row> rows;
  for (const std::string& path : given.operands) {
    declared.set(path, client.capabilities().get(path));
    rows.push_back({{"ok", Style::green}, path});
  }
  if (given.json) {
    print_json(declared);
  } else {
    print_table({}, rows, false);
  }
  return Exit::success;
}

}  // namespace parley::cli
