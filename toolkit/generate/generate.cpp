// Puts a header together: a namespace of types for each method, the Server class, and the contract.
#include "parley/generate.hpp"

#include <algorithm>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "client/base/wildcard.hpp"
#include "toolkit/generate/cpp_text.hpp"
#include "toolkit/generate/identifiers.hpp"
#include "toolkit/generate/schema_rewrite.hpp"
#include "toolkit/generate/types.hpp"

namespace parley {
namespace internal::generate {
namespace {

/// How one of a contract's lists becomes methods.
struct ListKind {
  std::string_view list;
  std::string_view key;
  std::string_view action;  ///< Both the `Action` and the function of `Proxy`.
  std::string_view result;
  std::string_view suffix;
};
constexpr ListKind tool_kind{"tools", "name", "call_tool", "parley::ToolResult", ""};
constexpr ListKind prompt_kind{"prompts", "name", "get_prompt", "parley::PromptResult", "_prompt"};
constexpr ListKind template_kind{"templates", "uriTemplate", "read_resource", "parley::ReadResult", "_resource"};

/// A tool, prompt or template, on its way to a method.
struct Entry {
  const ListKind* kind;
  Json definition;
  Json input_schema;
  std::string name{};  ///< Before it is escaped.
  bool needs_arguments = false;

  [[nodiscard]] const Json& output_schema() const { return definition["outputSchema"]; }
  [[nodiscard]] bool has_typed_result() const { return kind == &tool_kind && output_schema().is_object(); }
  /// Names both the blocking method and the namespace of its types.
  [[nodiscard]] std::string identifier() const {
    return escaped(
        name, is_function_macro(name) || name == "verify" || name == "std" || name == "parley" || name == "contract");
  }
};

void require_namespace(std::string_view name) {
  const auto is_identifier = [](std::string_view word) {
    return (word.front() < '0' || word.front() > '9') && !is_reserved_word(word) && word != "std" && word != "parley" &&
           std::ranges::all_of(word, [](char letter) { return is_alphanumeric_or(letter, "_"); });
  };
  const std::vector<std::string_view> words = split(name, ":");
  if (words.empty() || join(words, "::") != name || !std::ranges::all_of(words, is_identifier))
    throw UsageError(
        concat(in_quotes(name), " cannot be the header's namespace: give one such as github or acme::git"));
}

Json closed_object(const Json& properties, const Json& required) {
  return {{"type", "object"}, {"properties", properties}, {"required", required}, {"additionalProperties", false}};
}

Json schema_of_prompt(const Json& prompt) {
  Json properties;
  Json required = Json::array();
  for (const Json& argument : prompt["arguments"]) {
    const std::string_view name = argument["name"].string_or({});
    properties.set(name, {{"type", "string"}, {"description", argument["description"]}});
    if (argument["required"] == true) required.push_back(name);
  }
  return closed_object(properties, required);
}

Json schema_of_template(std::string_view uri_template) {
  const Json text = {{"type", "string"}};
  const Json text_or_list = {{"type", Json::array({"string", "array"})}, {"items", text}};
  Json properties;
  Json required = Json::array();
  for (const UriVariable& variable : uri_template_variables(uri_template)) {
    properties.set(variable.name, variable.exploded ? text_or_list : text);
    if (!variable.in_query) required.push_back(variable.name);
  }
  return closed_object(properties, required);
}

Json input_schema_of(const ListKind& kind, const Json& definition) {
  if (&kind == &prompt_kind) return schema_of_prompt(definition);
  if (&kind == &template_kind) return schema_of_template(definition[kind.key].as_string());
  return definition["inputSchema"].is_object() ? definition["inputSchema"] : Json();
}

std::vector<Entry> chosen_entries(const Json& contract, const std::vector<std::string>& only,
                                  std::vector<std::string>& warnings) {
  std::vector<Entry> entries;
  std::set<std::string_view> unmatched(only.begin(), only.end());
  for (const ListKind* kind : {&tool_kind, &prompt_kind, &template_kind}) {
    for (const Json& definition : contract[kind->list]) {
      bool chosen = only.empty();
      for (const std::string& pattern : only) {
        if (!matches_wildcard(pattern, definition["name"].string_or({}))) continue;
        chosen = true;
        unmatched.erase(pattern);
      }
      try {
        if (chosen) entries.push_back({kind, definition, input_schema_of(*kind, definition)});
      } catch (const UsageError& error) {
        warnings.push_back(concat(in_quotes(definition[kind->key].as_string()), " is left out: ", error.what()));
      }
    }
  }
  if (!unmatched.empty())
    throw UsageError(concat("no tool, prompt or template matches ", in_quotes(*unmatched.begin())));
  return entries;
}

void name_entries(std::vector<Entry>& entries, std::vector<std::string>& warnings) {
  std::vector<NameRequest> requests;
  for (const Entry& entry : entries) {
    const std::string_view key = entry.definition[entry.kind->key].as_string();
    const std::string_view name = entry.definition["name"].string_or({});
    std::string wanted = snake_case(name.empty() ? key : name);
    if (!wanted.ends_with(entry.kind->suffix)) wanted += entry.kind->suffix;
    // Always, so that it is not renamed on the day that the server adds the tool without the ending.
    if (wanted.ends_with("_async")) wanted += "_tool";
    // A new tool must not take the name of a prompt or a template.
    requests.push_back({wanted, std::string(key), entry.kind != &tool_kind});
  }
  const std::vector<std::string> names = distinct_names(requests, warnings);
  for (std::size_t at = 0; at < entries.size(); ++at) entries[at].name = names[at];
}

/// The declarations for one schema, ending in a type called `name`.
struct SchemaText {
  std::string text;
  CppType root;
};

SchemaText types_for(const Json& schema, Use use, const std::string& scope, DeclarationWriter& writer,
                     GeneratedHeader& report) {
  TypeBuilder builder(schema, use, report);
  const CppType root = builder.root_type();
  std::string text = writer.write(builder.declarations(), scope);
  const std::string_view name = use == Use::arguments ? "Arguments" : "Result";
  if (root.text != name) {
    const std::string why = root.why_untyped.empty() ? "" : concat("Json, because ", root.why_untyped, ".");
    text += concat(text.empty() ? "" : "\n", doc_comment(why), "using ", name, " = ", root.text, ";\n");
  }
  return {text, root};
}

std::string namespace_of(Entry& entry, const std::string& outer, DeclarationWriter& writer, GeneratedHeader& report) {
  const std::string name = entry.identifier();
  const std::string scope = concat("::", outer, "::", name);
  const auto [arguments, root] = types_for(entry.input_schema, Use::arguments, scope, writer, report);
  entry.needs_arguments = root.has_required_members || root.text.starts_with("std::variant<");
  std::string result = concat("using Result = ", entry.kind->result, ";\n");
  if (entry.has_typed_result())
    result = concat("namespace result {\n\n",
                    types_for(entry.output_schema(), Use::result, scope + "::result", writer, report).text,
                    "\n}  // namespace result\nusing result::Result;\n");
  return concat("namespace ", name, " {\n\n", arguments, "\n", result, "\n}  // namespace ", name, "\n\n");
}

std::string methods_of(const Entry& entry, std::size_t position) {
  const std::string name = entry.identifier();
  const std::string async_name = escaped(entry.name + "_async");
  const std::string result = entry.has_typed_result() ? name + "::Result" : std::string(entry.kind->result);
  const std::string parameters =
      concat("(\n      const ", name, "::Arguments& arguments", entry.needs_arguments ? "" : " = {}",
             ", parley::CallOptions options = {}) const");
  const std::string function =
      entry.has_typed_result() ? concat("template call_tool<", result, ">") : std::string(entry.kind->action);
  const std::string call =
      concat("proxy_.", function, "(", std::to_string(position), ", arguments, std::move(options))");
  const std::string_view words = entry.definition["description"].string_or(entry.definition["title"].string_or({}));
  return concat("\n", doc_comment(words, "  "),                                                  //
                "  ", result, " ", name, parameters, " {\n    return ", call, ".get();\n  }\n",  //
                "  parley::Call<", result, "> ", async_name, parameters, " {\n    return ", call, ";\n  }\n");
}

std::string contract_table(const std::vector<Entry>& entries) {
  std::string rows;
  for (const Entry& entry : entries)
    rows += concat("    {parley::Action::", entry.kind->action, ",\n     ",
                   json_literal(without_wording(entry.definition).dump({.sort_keys = true}), "     "), "},\n");
  return concat("// What each method compares with the live server.\n",                 //
                "#ifdef __clang__\n#pragma clang diagnostic push\n",                    //
                "#pragma clang diagnostic ignored \"-Woverlength-strings\"\n#endif\n",  //
                "inline constexpr std::array<parley::ProxyMethod, ", std::to_string(entries.size()), "> contract{{\n",
                rows, "}};\n#ifdef __clang__\n#pragma clang diagnostic pop\n#endif\n");
}

constexpr std::string_view class_start = R"(
/// The server's tools, prompts and templates: a cheap handle on a client, safe from any thread. A method that the live
/// server lacks, or has changed in a breaking way, fails with `parley::ContractError` before its call is sent.
/// It is a template only so that a file compiles just the methods that it calls. Use it as `Server`.
template <class Proxy>
class BasicServer {
 public:
  /// Sends nothing.
  explicit BasicServer(const parley::Client& client);

  /// Checks every method now. Throws `parley::ContractError` for breaking changes, and returns any others.
  parley::Diff verify(parley::CallOptions options = {}) const { return proxy_.verify(std::move(options)); }
)";

constexpr std::string_view class_end = R"(
 private:
  Proxy proxy_;
};
using Server = BasicServer<parley::Proxy>;

)";

constexpr std::string_view constructor = R"(
template <class Proxy>
BasicServer<Proxy>::BasicServer(const parley::Client& client) : proxy_(client, contract) {}
)";

GeneratedHeader make_header(const Snapshot& contract, const GenerateOptions& options) {
  const std::string& outer = options.namespace_name;
  require_namespace(outer);
  GeneratedHeader header;
  // The stored form has every list and key in order, so that the order in which a server sent them does not matter.
  const Json stored = Json::parse(contract.dump());
  std::vector<Entry> entries = chosen_entries(stored, options.only, header.warnings);
  name_entries(entries, header.warnings);
  header.methods = entries.size();

  std::string& text = header.text;
  text = concat("// Generated by parley generate from a server's contract. Do not edit.\n",
                "// NOLINTBEGIN\n// clang-format off\n#pragma once\n\n#include <parley/proxy.hpp>\n\n",
                doc_comment("The server " + in_quotes(contract.server.name) + "."), "namespace ", outer, " {\n\n");
  DeclarationWriter writer;
  for (Entry& entry : entries) text += namespace_of(entry, outer, writer, header);
  text += class_start.substr(1);
  for (std::size_t position = 0; position < entries.size(); ++position) text += methods_of(entries[position], position);
  text += concat(class_end, contract_table(entries), constructor, "\n}  // namespace ", outer, "\n// NOLINTEND\n");
  return header;
}

}  // namespace
}  // namespace internal::generate

GeneratedHeader generate_header(const Snapshot& contract, const GenerateOptions& options) {
  return internal::generate::make_header(contract, options);
}

}  // namespace parley
