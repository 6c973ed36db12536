// Compares everything in two contracts but the schemas.
#include "parley/diff.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "toolkit/contract/extension_diff.hpp"
#include "toolkit/contract/schema_diff.hpp"
#include "toolkit/contract/waivers.hpp"

namespace parley {
namespace internal::contract {
namespace {

using Names = std::initializer_list<std::string_view>;

std::set<std::string_view> keys_of_both(const Json& before, const Json& after) {
  std::set<std::string_view> keys;
  for (const Json* object : {&before, &after})
    for (const auto& member : object->members()) keys.insert(member.key);
  return keys;
}

/// Each revision spells the same client differently, so between two only its handlers count.
bool same_client(const Snapshot& before, const Snapshot& after) {
  if (before.revision == after.revision) return before.client_capabilities == after.client_capabilities;
  const auto same = [&](std::string_view key) {
    return before.client_capabilities.contains(key) == after.client_capabilities.contains(key);
  };
  const bool both_can_elicit = std::min(before.revision, after.revision) >= Revision::v2025_06_18;
  return same("roots") && same("sampling") && (same("elicitation") || !both_can_elicit);
}

class ContractDiff {
 public:
  std::vector<Change> run(const Snapshot& before, const Snapshot& after) {
    const Json was = before.json();
    const Json is = after.json();
    across_eras_ = is_modern(before.revision) != is_modern(after.revision);
    if (before.revision != after.revision) revision(before.revision, after.revision, is["oldestRevision"]);
    if (!same_client(before, after))
      add(Impact::review, "client",
          change_sentence("what the client declared", before.client_capabilities, after.client_capabilities));
    if (before.instructions != after.instructions)
      changes_.push_back(
          field_change(Impact::safe, "instructions", "instructions", was["instructions"], is["instructions"]));
    other_fields("server", was["server"], is["server"], {"version", "extensions"});
    capabilities("capabilities", across_eras_ ? Json(before.capabilities).erase("tasks") : before.capabilities,
                 after.capabilities);
    capabilities("server.extensions", was["server"]["extensions"], is["server"]["extensions"]);
    list("tools", "tool", "name", was["tools"], is["tools"], &ContractDiff::tool);
    list("resources", "resource", "uri", was["resources"], is["resources"], &ContractDiff::resource);
    list("templates", "template", "uriTemplate", was["templates"], is["templates"], &ContractDiff::resource);
    list("prompts", "prompt", "name", was["prompts"], is["prompts"], &ContractDiff::prompt);
    if (was.contains("skills") && is.contains("skills"))
      list("skills", "skill", "uri", was["skills"], is["skills"], &ContractDiff::skill);
    if (was.contains("events") && is.contains("events"))
      list("events", "event", "name", was["events"], is["events"], &ContractDiff::event);
    return std::move(changes_);
  }

 private:
  using Compare = void (ContractDiff::*)(const std::string& path, const Json& before, const Json& after);

  void add(Impact impact, std::string path, std::string message) {
    changes_.push_back({impact, std::move(path), std::move(message)});
  }

  /// A newer revision harms nobody while the old one is still accepted.
  void revision(Revision before, Revision after, const Json& stored_oldest) {
    const std::string changed = change_sentence("the protocol revision", to_string(before), to_string(after));
    const std::optional<Revision> oldest = parse_revision(stored_oldest.string_or({}));
    if (after < before) {
      add(Impact::breaking, "revision", changed);
    } else if (oldest > before) {
      add(Impact::breaking, "revision", changed + ", and the old one is refused");
    } else if (!oldest && is_modern(after)) {
      add(Impact::review, "revision", changed + ", and the old one is not known to be accepted");
    } else {
      add(Impact::safe, "revision", changed);
    }
  }

  void capabilities(const std::string& parent, const Json& before, const Json& after) {
    const auto declared = [](const Json& value) { return !value.is_null() && value != false; };
    const auto setting = [](const Json& value) {
      return value.is_object() || value == true || value == Json::array() ? nullptr : value;
    };
    for (const std::string_view key : keys_of_both(before, after)) {
      const std::string path = member_path(parent, key);
      const Json& was = before[key];
      const Json& is = after[key];
      if (declared(was) && declared(is)) {
        if (setting(was) != setting(is)) add(Impact::review, path, change_sentence("the capability", was, is));
        capabilities(path, was, is);
      } else if (declared(was)) {
        add(Impact::breaking, path, "the capability was removed");
      } else if (declared(is)) {
        add(Impact::safe, path, "there is a new capability");
      }
    }
  }

  void list(const std::string& parent, std::string_view noun, std::string_view key, const Json& before,
            const Json& after, Compare compare) {
    std::map<std::string_view, std::pair<const Json*, const Json*>> entries;
    for (const Json& entry : before) entries[entry[key].string_or({})].first = &entry;
    for (const Json& entry : after) entries[entry[key].string_or({})].second = &entry;
    for (const auto& [name, sides] : entries) {
      const auto [was, is] = sides;
      const std::string path = member_path(parent, name);
      if (is == nullptr) {
        add(Impact::breaking, path, concat("the ", noun, " was removed"));
      } else if (was != nullptr) {
        (this->*compare)(path, *was, *is);
      } else if (noun == "argument" && (*is)["required"] == true) {
        add(Impact::breaking, path, "there is a new required argument");
      } else {
        add(Impact::safe, path, concat("there is a new ", noun));
      }
    }
  }

  /// Words for people change freely. Anything else may be added, but someone may rely on what was there.
  void other_fields(const std::string& path, const Json& before, const Json& after, Names handled) {
    for (const std::string_view key : keys_of_both(before, after)) {
      if (is_among(key, handled) || before[key] == after[key]) continue;
      const bool wording = is_among(key, {"name", "title", "description", "icons", "annotations", "websiteUrl"});
      const Impact otherwise = key == "mimeType" ? Impact::breaking : Impact::review;
      changes_.push_back(field_change(wording || before[key].is_null() ? Impact::safe : otherwise, path, key,
                                      before[key], after[key]));
    }
  }

  void tool(const std::string& path, const Json& before, const Json& after) {
    other_fields(path, before, after, {"inputSchema", "outputSchema", "annotations", "execution"});
    hints(path + ".annotations", before["annotations"], after["annotations"]);
    if (!across_eras_) task_support(path + ".execution", before["execution"], after["execution"]);
    diff_schemas(before["inputSchema"], after["inputSchema"], Flow::input, path + ".input", changes_);
    const Json& was = before["outputSchema"];
    const Json& is = after["outputSchema"];
    if (was.is_null() == is.is_null()) {
      diff_schemas(was, is, Flow::output, path + ".output", changes_);
    } else if (is.is_null()) {
      add(Impact::breaking, path + ".output", "the output schema was removed");
    } else {
      add(Impact::safe, path + ".output", "there is a new output schema");
    }
  }

  void hints(const std::string& path, const Json& before, const Json& after) {
    other_fields(path, before, after, {"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"});
    // An absent hint promises nothing. A read-only tool is also harmless and idempotent.
    const auto promise = [&](std::string_view hint, bool value, std::string_view quality, Impact if_broken) {
      const auto holds = [&](const Json& hints) {
        return hints[hint] == value || (hint != "openWorldHint" && hints["readOnlyHint"] == true);
      };
      if (holds(before) == holds(after)) return false;
      add(holds(after) ? Impact::safe : if_broken, path,
          concat("the tool is ", holds(after) ? "now " : "no longer ", quality));
      return true;
    };
    promise("openWorldHint", false, "confined to a closed world", Impact::review);
    if (promise("readOnlyHint", true, "read-only", Impact::breaking)) return;
    promise("destructiveHint", false, "non-destructive", Impact::review);
    promise("idempotentHint", true, "idempotent", Impact::review);
  }

  void task_support(const std::string& path, const Json& before, const Json& after) {
    other_fields(path, before, after, {"taskSupport"});
    const std::string_view was = before["taskSupport"].string_or("forbidden");
    const std::string_view is = after["taskSupport"].string_or("forbidden");
    if (was != is)
      add(is == "optional" ? Impact::safe : Impact::breaking, path, change_sentence("taskSupport", was, is));
  }

  void resource(const std::string& path, const Json& before, const Json& after) {
    other_fields(path, before, after, {});
  }

  void skill(const std::string& path, const Json& before, const Json& after) {
    other_fields(path, before, after, {"frontmatter", "resources"});
    diff_skill(path, before, after, changes_);
  }

  void event(const std::string& path, const Json& before, const Json& after) {
    other_fields(path, before, after, {"inputSchema", "payloadSchema", "delivery"});
    diff_event_type(path, before, after, changes_);
  }

  void prompt(const std::string& path, const Json& before, const Json& after) {
    other_fields(path, before, after, {"arguments"});
    list(path + ".arguments", "argument", "name", before["arguments"], after["arguments"], &ContractDiff::argument);
  }

  void argument(const std::string& path, const Json& before, const Json& after) {
    other_fields(path, before, after, {"required"});
    if (before["required"] == after["required"]) return;
    const bool required = after["required"] == true;
    add(required ? Impact::breaking : Impact::safe, path,
        concat("the argument became ", required ? "required" : "optional"));
  }

  std::vector<Change> changes_;
  bool across_eras_ = false;  ///< Modern revisions have no `tasks` capability and no `taskSupport` to compare.
};

}  // namespace
}  // namespace internal::contract

Diff diff(const Snapshot& before, const Snapshot& after) {
  std::vector<Change> changes = internal::contract::ContractDiff().run(before, after);
  const auto order = [](const Change& change) {
    return std::tuple<int, std::string_view, std::string_view>(-static_cast<int>(change.impact), change.path,
                                                               change.message);
  };
  std::ranges::sort(changes, {}, order);
  changes.erase(std::unique(changes.begin(), changes.end()), changes.end());
  return {std::move(changes)};
}

Diff& Diff::accept(const std::vector<Waiver>& waivers) {
  internal::contract::WaiverIndex index(waivers);
  for (Change& change : changes) index.apply(change.path, change.message, change.accepted);
  for (Waiver& unused : index.unused()) stale_waivers.push_back(std::move(unused));
  return *this;
}

bool Diff::compatible() const noexcept {
  return std::ranges::all_of(changes,
                             [](const Change& change) { return change.impact == Impact::safe || change.accepted; });
}

std::string Diff::text() const {
  std::string lines;
  for (const Change& change : changes)
    lines += internal::concat(to_json(change.impact).as_string(), " ", change.path, ": ", change.message,
                              change.accepted ? " (accepted: " + *change.accepted + ")\n" : "\n");
  for (const Waiver& waiver : stale_waivers) lines += internal::concat("stale waiver: ", waiver.id, "\n");
  return lines;
}

}  // namespace parley
