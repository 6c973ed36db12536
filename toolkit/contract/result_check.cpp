// The shapes of results, as each revision's schema reference describes them:
// https://modelcontextprotocol.io/specification/2026-07-28/schema
#include "parley/result_check.hpp"

#include <map>

#include "parley/meta_keys.hpp"
#include "parley/schema.hpp"

namespace parley {
namespace internal::contract {
namespace {

class ResultShapes {
 public:
  explicit ResultShapes(Revision revision) : revision_(revision) {
    const Json message = object({must("role", role_), must("content", content_block())});
    const Json completion = object({must("values", list(text_)), may("total", integer_), may("hasMore", flag_)});
    add("tools/call", {must("content", list(content_block())), may("isError", flag_),
                       may("structuredContent", is_modern(revision) ? Json() : any_object_, v2025_06_18)});
    add("prompts/get", {must("messages", list(message)), may("description", text_)});
    add("completion/complete", {must("completion", completion)});
    add_cacheable("resources/read", {must("contents", list(resource_contents()))});
    add_list("tools/list", "tools", tool());
    add_list("prompts/list", "prompts", prompt());
    add_list("resources/list", "resources", resource());
    add_list("resources/templates/list", "resourceTemplates",
             listed({must("uriTemplate", text_), may("mimeType", text_), may("annotations", annotations())}));
    if (is_modern(revision)) {
      add_cacheable("server/discover", {must("supportedVersions", list(text_)), must("capabilities", capabilities()),
                                        may("instructions", text_)});
    } else {
      add("initialize", {must("protocolVersion", text_), must("capabilities", capabilities()),
                         must("serverInfo", implementation()), may("instructions", text_)});
      for (const char* method : {"ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe"})
        add(method, {});
    }
  }

  [[nodiscard]] const Schema* find(std::string_view method) const {
    const auto found = schemas_.find(method);
    return found == schemas_.end() ? nullptr : &found->second;
  }

 private:
  using enum Revision;

  struct Member {
    std::string_view name;
    Json shape;
    bool required;
    Revision since;
  };
  using Members = std::vector<Member>;

  static Member must(std::string_view name, Json shape, Revision since = v2024_11_05) {
    return {name, std::move(shape), true, since};
  }
  static Member may(std::string_view name, Json shape, Revision since = v2024_11_05) {
    return {name, std::move(shape), false, since};
  }
  static Json list(const Json& item) { return {{"type", "array"}, {"items", item}}; }
  static Json one_of(std::initializer_list<Json> values) { return {{"enum", Json::array(values)}}; }

  [[nodiscard]] Json object(Members members, const Members& more = {}) const {
    members.insert(members.end(), more.begin(), more.end());
    Json properties;
    Json required = Json::array();
    for (const Member& member : members) {
      if (member.since > revision_) continue;
      properties.set(member.name, member.shape);
      if (member.required) required.push_back(member.name);
    }
    return {{"type", "object"}, {"properties", properties}, {"required", required}};
  }

  void add(std::string_view method, Members members) {
    const Json meta = object({may(meta_key::server_info, implementation(), v2026_07_28)});
    schemas_.emplace(method, object(std::move(members), {may("_meta", meta), must("resultType", text_, v2026_07_28)}));
  }
  void add_cacheable(std::string_view method, Members members) {
    members.push_back(must("ttlMs", Json(integer_).set("minimum", 0), v2026_07_28));
    members.push_back(must("cacheScope", one_of({"public", "private"}), v2026_07_28));
    add(method, std::move(members));
  }
  void add_list(std::string_view method, std::string_view key, const Json& item) {
    add_cacheable(method, {must(key, list(item)), may("nextCursor", text_)});
  }

  [[nodiscard]] Member meta() const { return may("_meta", any_object_, v2025_06_18); }
  [[nodiscard]] Member icons() const {
    const Json icon = object({must("src", text_), may("mimeType", text_), may("sizes", list(text_)),
                              may("theme", one_of({"light", "dark"}))});
    return may("icons", list(icon), v2025_11_25);
  }
  [[nodiscard]] Json annotations() const {
    return object({may("audience", list(role_)), may("priority", {{"type", "number"}, {"minimum", 0}, {"maximum", 1}}),
                   may("lastModified", text_, v2025_06_18)});
  }

  [[nodiscard]] Json implementation() const {
    return object({must("name", text_), must("version", text_), may("title", text_, v2025_06_18),
                   may("description", text_, v2025_11_25), may("websiteUrl", text_, v2025_11_25), icons()});
  }
  [[nodiscard]] Json capabilities() const {
    const Json changing_list = object({may("listChanged", flag_)});
    const Json by_name = Json(any_object_).set("additionalProperties", any_object_);
    Members members{may("tools", changing_list),
                    may("prompts", changing_list),
                    may("resources", object({may("listChanged", flag_), may("subscribe", flag_)})),
                    may("logging", any_object_),
                    may("completions", any_object_, v2025_03_26),
                    may("experimental", by_name),
                    may("extensions", by_name, v2026_07_28)};
    const Json requests = object({may("tools", object({may("call", any_object_)}))});
    if (revision_ == v2025_11_25)
      members.push_back(
          may("tasks", object({may("list", any_object_), may("cancel", any_object_), may("requests", requests)})));
    return object(members);
  }

  /// An entry of a list, with what all of them have.
  [[nodiscard]] Json listed(const Members& own) const {
    return object({must("name", text_), may("title", text_, v2025_06_18), may("description", text_), icons(), meta()},
                  own);
  }
  [[nodiscard]] Json tool() const {
    const Json hints = object({may("title", text_), may("readOnlyHint", flag_), may("destructiveHint", flag_),
                               may("idempotentHint", flag_), may("openWorldHint", flag_)});
    Members own{may("annotations", hints, v2025_03_26)};
    if (revision_ == v2025_11_25)
      own.push_back(may("execution", object({may("taskSupport", one_of({"forbidden", "optional", "required"}))})));
    return listed(own);
  }
  [[nodiscard]] Json prompt() const {
    const Json argument = object(
        {must("name", text_), may("title", text_, v2025_06_18), may("description", text_), may("required", flag_)});
    return listed({may("arguments", list(argument))});
  }
  [[nodiscard]] Json resource() const {
    return listed(
        {must("uri", text_), may("mimeType", text_), may("size", integer_), may("annotations", annotations())});
  }
  [[nodiscard]] Json resource_contents() const {
    return object({must("uri", text_), may("mimeType", text_), meta()})
        .set("if", object({must("blob", {})}))
        .set("then", object({must("blob", base64_)}))
        .set("else", object({must("text", text_)}));
  }

  /// Each type of block is a condition, not an alternative, so that a violation names the member at fault.
  [[nodiscard]] Json content_block() const {
    const Members common{may("annotations", annotations()), meta()};
    const Json media = object({must("data", base64_), must("mimeType", text_)}, common);
    const Members kinds{may("text", object({must("text", text_)}, common)), may("image", media),
                        may("audio", media, v2025_03_26),
                        may("resource", object({must("resource", resource_contents())}, common)),
                        may("resource_link", resource(), v2025_06_18)};
    Json types = Json::array();
    Json conditions = Json::array();
    for (const Member& kind : kinds) {
      if (kind.since > revision_) continue;
      types.push_back(kind.name);
      conditions.push_back({{"if", object({must("type", {{"const", kind.name}})})}, {"then", kind.shape}});
    }
    return object({must("type", {{"enum", types}})}).set("allOf", conditions);
  }

  Revision revision_;
  Json text_ = {{"type", "string"}};
  Json flag_ = {{"type", "boolean"}};
  Json integer_ = {{"type", "integer"}};
  Json any_object_ = {{"type", "object"}};
  Json role_ = one_of({"user", "assistant"});
  Json base64_ = {{"type", "string"}, {"pattern", "^[A-Za-z0-9+/=\\r\\n]*$"}};
  std::map<std::string_view, Schema> schemas_;
};

const ResultShapes& shapes_of(Revision revision) {
  static const std::vector<ResultShapes> shapes(all_revisions.begin(), all_revisions.end());
  return shapes[static_cast<std::size_t>(revision)];
}

bool is_interim(Revision revision, std::string_view method, const Json& result) {
  if (is_modern(revision)) return result["resultType"] == "input_required" || result["resultType"] == "task";
  return revision == Revision::v2025_11_25 && method == "tools/call" && result["task"].is_object();
}

}  // namespace
}  // namespace internal::contract

std::vector<Violation> result_violations(Revision revision, std::string_view method, const Json& result) {
  const Schema* shape = internal::contract::shapes_of(revision).find(method);
  if (shape == nullptr || internal::contract::is_interim(revision, method, result)) return {};
  return shape->validate(result).violations;
}

}  // namespace parley
