// The snapshot file format.
#include "parley/snapshot.hpp"

#include <algorithm>
#include <set>

#include "toolkit/contract/extension_lists.hpp"
#include "toolkit/contract/files.hpp"
#include "toolkit/contract/keywords.hpp"

namespace parley {
namespace internal::contract {
namespace {

constexpr std::string_view snapshot_format_key = "parleySnapshot";

Json in_text_order(const Json& list) {
  std::vector<std::pair<std::string, Json>> keyed;
  for (const Json& item : list) keyed.emplace_back(item.dump({.sort_keys = true}), item);
  std::ranges::stable_sort(keyed, {}, [](const auto& pair) -> const std::string& { return pair.first; });
  Json sorted = Json::array();
  for (const auto& pair : keyed) sorted.push_back(pair.second);
  return sorted;
}

/// Sorts the lists whose order means nothing: a server that builds them from a hash set shuffles them on each run.
Json with_sorted_sets(const Json& schema) {
  if (schema.is_array()) {
    Json list = Json::array();
    for (const Json& item : schema) list.push_back(with_sorted_sets(item));
    return list;
  }
  Json result = schema;
  for (const auto& [key, value] : schema.members()) {
    const Form form = keyword_named(key).form;
    if (value.is_array() && (key == "required" || key == "type" || (key == "enum" && !schema.contains("enumNames")))) {
      result.set(key, in_text_order(value));
    } else if (form == Form::schema || form == Form::schemas || form == Form::schema_or_list) {
      result.set(key, with_sorted_sets(value));
    } else if (form == Form::schema_map && value.is_object()) {
      Json map;
      for (const auto& [name, member] : value.members()) map.set(name, with_sorted_sets(member));
      result.set(key, map);
    }
  }
  return result;
}

Tool without_volatile_parts(Tool tool) {
  tool.input_schema = with_sorted_sets(tool.input_schema);
  if (tool.output_schema) tool.output_schema = with_sorted_sets(*tool.output_schema);
  return tool;
}

Resource without_volatile_parts(Resource resource) {
  resource.size.reset();
  if (resource.annotations) resource.annotations->last_modified.reset();
  if (to_json(resource.annotations).empty()) resource.annotations.reset();
  return resource;
}

template <class Item>
Item without_volatile_parts(Item item) {
  return item;
}

template <class Item>
Json stored_list(std::vector<Item> items, std::string Item::*key) {
  std::ranges::stable_sort(items, {}, key);
  Json list = Json::array();
  for (Item& item : items) list.push_back(to_json(without_volatile_parts(std::move(item))));
  return list;
}

/// As on the wire, an odd optional field is kept aside. But nothing that a diff would then miss may be dropped.
template <class Item>
Item read_stored(const Json& json, const std::string& pointer) {
  Item item;
  detail::Decoder decoder([&](const Violation& odd) {
    if (odd.pointer.starts_with("/arguments")) throw UsageError(concat(pointer, odd.pointer, " ", odd.message));
  });
  if (!decoder.read(json, item, {}))
    throw UsageError(concat(pointer, decoder.violation().pointer, " ", decoder.violation().message));
  return item;
}

template <class Item>
std::vector<Item> read_stored_list(const Json& file, std::string_view name, std::string Item::*key) {
  if (!file[name].is_array()) throw UsageError(concat("/", name, " must be an array"));
  std::vector<Item> items;
  std::set<std::string> seen;
  for (const Json& entry : file[name]) {
    items.push_back(read_stored<Item>(entry, concat("/", name, "/", std::to_string(items.size()))));
    if (!seen.insert(items.back().*key).second)
      throw UsageError(concat("/", name, " has ", in_quotes(items.back().*key), " twice"));
  }
  return items;
}

Revision stored_revision(const Json& file, std::string_view key) {
  const auto name = read_stored<std::string>(file[key], concat("/", key));
  const auto known = parse_revision(name);
  if (!known) throw UsageError(concat("/", key, " is ", in_quotes(name), ", which this Parley does not speak"));
  return *known;
}

Json stored_object(const Json& file, std::string_view name) {
  if (!file[name].is_object()) throw UsageError(concat("/", name, " must be an object"));
  return file[name];
}

}  // namespace
}  // namespace internal::contract

Json Snapshot::json() const {
  using internal::contract::stored_list;
  Json file = {{internal::contract::snapshot_format_key, 1},
               {"revision", to_string(revision)},
               {"server", to_json(server)},
               {"capabilities", capabilities},
               {"clientCapabilities", client_capabilities},
               {"tools", stored_list(tools, &Tool::name)},
               {"resources", stored_list(resources, &Resource::uri)},
               {"templates", stored_list(templates, &ResourceTemplate::uri_template)},
               {"prompts", stored_list(prompts, &Prompt::name)}};
  if (instructions) file.set("instructions", *instructions);
  internal::contract::store_extension_lists(*this, file);
  // Only the exception is written, so that most files are the same whether or not anyone found this out.
  if (oldest_revision && *oldest_revision != (is_modern(revision) ? revision : all_revisions.front()))
    file.set("oldestRevision", to_string(*oldest_revision));
  return file;
}

std::string Snapshot::dump() const { return json().dump({.indent = 2, .sort_keys = true}) + '\n'; }

Snapshot Snapshot::parse(std::string_view text) {
  using namespace internal;
  using namespace internal::contract;
  const Json file = Json::parse(text, {.relaxed = true, .unique_keys = true});
  require_format(file, snapshot_format_key, "snapshot");
  refuse_unknown_members(
      file, Snapshot{.instructions = ""}.json().set("oldestRevision", {}).set("skills", {}).set("events", {}),
      "a snapshot");
  return {.revision = stored_revision(file, "revision"),
          .server = read_stored<Implementation>(file["server"], "/server"),
          .instructions = read_stored<std::optional<std::string>>(file["instructions"], "/instructions"),
          .capabilities = stored_object(file, "capabilities"),
          .client_capabilities = stored_object(file, "clientCapabilities"),
          .tools = read_stored_list(file, "tools", &Tool::name),
          .resources = read_stored_list(file, "resources", &Resource::uri),
          .templates = read_stored_list(file, "templates", &ResourceTemplate::uri_template),
          .prompts = read_stored_list(file, "prompts", &Prompt::name),
          .oldest_revision =
              file.contains("oldestRevision") ? std::optional(stored_revision(file, "oldestRevision")) : std::nullopt,
          .skills = read_extension_list(file, "skills"),
          .events = read_extension_list(file, "events")};
}

Snapshot Snapshot::redacted(const Secrets& secrets) const {
  if (secrets.empty()) return *this;
  const auto without_secrets = [&]<class Part>(Part& part) {
    const Json exact = to_json(part);
    if (const Json clean = secrets.redact_json(exact); clean != exact)
      part = internal::contract::read_stored<Part>(clean, "");
  };
  Snapshot clean = *this;
  without_secrets(clean.server);
  without_secrets(clean.instructions);
  without_secrets(clean.capabilities);
  without_secrets(clean.client_capabilities);
  without_secrets(clean.tools);
  without_secrets(clean.resources);
  without_secrets(clean.templates);
  without_secrets(clean.prompts);
  without_secrets(clean.skills);
  without_secrets(clean.events);
  return clean;
}

void Snapshot::save(const std::string& path) const { replace_file(path, dump()); }

Snapshot Snapshot::load(const std::string& path) { return internal::load_stored<Snapshot>(path); }

}  // namespace parley
