// The diff against the validator, on generated schemas, edits and arguments.
#include <random>

#include "parley/schema.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {
namespace {

class SchemaGenerator {
 public:
  Json root() {
    Json schema = object(3);
    return schema.set("$defs", {{"shared", object(0)}});
  }

  /// A value that the schema is likely to allow. Objects have only the members that it declares.
  Json value(const Json& schema, const Json& root) {
    if (schema.contains("$ref")) return value(root["$defs"]["shared"], root);
    for (const char* list : {"anyOf", "oneOf"})
      if (!schema[list].empty()) return value(any_of(schema[list]), root);
    if (!schema["enum"].empty()) return any_of(schema["enum"]);
    const Json& type = schema["type"].is_array() ? any_of(schema["type"]) : schema["type"];
    if (type != "array" && type != "object") return scalar(type);
    Json made = type == "array" ? Json::array() : Json();
    for (int count = type == "array" ? below(4) : 0; count > 0; --count) made.push_back(value(schema["items"], root));
    for (const auto& [name, member] : schema["properties"].members())
      if (made.is_object() && below(5) != 0) made.set(name, value(member, root));
    return made;
  }

  /// The schema with `edit` applied to one schema inside it.
  Json edited(Json schema, Json (SchemaGenerator::*edit)(Json), bool at_root = true) {
    for (const char* map : {"$defs", "properties"}) {
      if (schema[map].empty() || below(4) < (map[0] == '$' ? 3 : at_root ? 0 : 1)) continue;
      const Json::Member member = schema[map].members()[index_below(schema[map].size())];
      return schema.set(map, Json(schema[map]).set(member.key, edited(member.value, edit, false)));
    }
    if (schema.contains("items") && below(2) == 0) return schema.set("items", edited(schema["items"], edit, false));
    for (const char* list : {"anyOf", "oneOf"}) {
      if (schema[list].empty() || below(3) == 0) continue;
      const Json* chosen = &any_of(schema[list]);
      Json members = Json::array();
      for (const Json& member : schema[list])
        members.push_back(&member == chosen ? edited(member, edit, false) : member);
      return schema.set(list, members);
    }
    return (this->*edit)(schema);
  }

  Json widen(Json schema) {
    const int way = below(5);
    if (way == 0) return {{"anyOf", Json::array({schema, any(0)})}};
    if (way == 1 && schema["type"] == "integer") return schema.set("type", "number");
    if (way == 1 && schema["type"].is_string()) return schema.set("type", Json::array({schema["type"], "null"}));
    if (schema.contains("enum")) return schema.set("enum", Json(schema["enum"]).push_back("new"));
    if (way == 2 && schema.contains("properties"))
      return schema.set("properties", Json(schema["properties"]).set("new", any(0)));
    for (const char* bound : {"maximum", "maxLength", "maxItems"})
      if (way == 3 && schema.contains(bound)) return schema.set(bound, schema[bound].as_int() + 1);
    for (const char* keyword : {"minimum", "exclusiveMinimum", "multipleOf", "pattern", "minLength", "uniqueItems",
                                "required", "additionalProperties", "not"})
      if (schema.contains(keyword) && below(2) == 0) return schema.erase(keyword);
    return schema;
  }

  Json mutate(Json schema) {
    const int way = below(6);
    if (way == 0) return any(1);
    if (way == 1) return {{below(2) == 0 ? "allOf" : "oneOf", Json::array({schema, constrained({})})}};
    if (way == 2 && !schema.empty()) return schema.erase(std::string(schema.members()[index_below(schema.size())].key));
    return way == 3 ? widen(schema) : constrained(schema);
  }

 private:
  int below(int limit) { return static_cast<int>(index_below(static_cast<std::size_t>(limit))); }
  std::size_t index_below(std::size_t limit) { return random_() % limit; }
  const Json& any_of(const Json& list) { return list[index_below(list.size())]; }

  Json scalar(const Json& type) {
    if (type == "string") return std::string(index_below(4), below(2) == 0 ? 'a' : 'b');
    if (type == "integer" || type == "number") return type == "integer" ? Json(below(7) - 1) : Json(below(12) / 2.0);
    return type == "null" ? Json(nullptr) : type == "boolean" ? Json(below(2) == 0) : any_of(samples_);
  }

  Json constrained(Json schema) {
    const auto& [keyword, choices] = constraints_.members()[index_below(constraints_.size())];
    return schema.set(keyword, any_of(choices));
  }

  Json object(int depth) {
    Json properties;
    for (const char* name : {"a", "b", "c"})
      if (properties.empty() || below(2) == 0) properties.set(name, depth == 0 ? leaf() : any(depth - 1));
    Json schema = {{"type", "object"}, {"properties", properties}};
    if (below(2) == 0) schema.set("required", Json::array({"a"}));
    return below(3) == 0 ? schema.set("additionalProperties", false) : schema;
  }

  Json leaf() { return below(3) == 0 ? constrained(any_of(leaves_)) : any_of(leaves_); }

  Json tagged(int tag, int depth) {
    Json schema = object(depth).set("required", Json::array({"tag"}));
    return schema.set("properties", Json(schema["properties"]).set("tag", {{"enum", Json::array({tag})}}));
  }

  Json any(int depth) {
    switch (depth == 0 ? 9 : below(9)) {
      case 0:
        return object(depth - 1);
      case 1:
        return constrained({{"type", "array"}, {"items", any(depth - 1)}});
      case 2:
        return {{"anyOf", Json::array({any(depth - 1), any(depth - 1)})}};
      case 3:
        return {{"oneOf", Json::array({tagged(1, depth - 1), tagged(2, depth - 1)})}};
      case 4:
        return {{"$ref", "#/$defs/shared"}};
      default:
        return leaf();
    }
  }

  std::mt19937 random_{20270101};
  Json samples_ = loose("[null, true, 1, 2.5, 'a', 'bb', [], [1, 1]]");
  Json leaves_ = loose(
      "[{'type':'string'}, {'type':'string','maxLength':2}, {'type':'integer','minimum':0,'maximum':4},"
      " {'type':'number','exclusiveMinimum':1}, {'type':'boolean'}, {'enum':['a','bb',1]}, "
      "{'type':['string','null']}]");
  Json constraints_ = loose(
      "{'minimum':[0,1,2], 'maximum':[2,3,5], 'exclusiveMinimum':[0,1], 'exclusiveMaximum':[3,4], 'multipleOf':[1,2,4],"
      " 'minLength':[0,1,2], 'maxLength':[1,2,3], 'pattern':['^a','b'], 'minItems':[0,1], 'maxItems':[1,3],"
      " 'uniqueItems':[true,false], 'required':[[],['a'],['b']], 'maxProperties':[1,3], "
      "'not':[{'const':1},{'type':'null'}],"
      " 'additionalProperties':[true,false,{'type':'string'}], 'type':['string','number','integer'],"
      " 'prefixItems':[[{'type':'string'}]], 'contains':[{'const':1}]}");
};

}  // namespace

TEST_CASE("when an input change is called safe, arguments that were valid still are") {
  SchemaGenerator generate;
  int safe = 0;
  int checked = 0;
  for (int round = 0; round < 1500; ++round) {
    const Json before = generate.root();
    Json after = generate.edited(before, &SchemaGenerator::mutate);
    if (round % 3 == 0) after = generate.edited(after, &SchemaGenerator::mutate);
    if (before == after || !diff(taking(before), taking(after)).compatible()) continue;
    ++safe;
    const Schema old_schema(before);
    const Schema new_schema(after);
    for (int attempt = 0; attempt < 40; ++attempt) {
      const Json arguments = generate.value(before, before);
      if (old_schema.validate(arguments).status != Verdict::Status::valid) continue;
      ++checked;
      if (new_schema.validate(arguments).status == Verdict::Status::invalid)
        FAIL(arguments, " was valid under ", before, " but is not under ", after);
    }
  }
  CHECK(safe > 300);
  CHECK(checked > 5000);
}

TEST_CASE("at least nine generated widenings in ten are called safe") {
  SchemaGenerator generate;
  int safe = 0;
  constexpr int widenings = 600;
  for (int made = 0; made < widenings;) {
    const Json before = generate.root();
    const Json after = generate.edited(before, &SchemaGenerator::widen);
    if (before == after) continue;
    ++made;
    safe += diff(taking(before), taking(after)).compatible() ? 1 : 0;
  }
  MESSAGE(safe, " of ", widenings, " widenings were called safe");
  CHECK(safe * 10 >= widenings * 9);
}

}  // namespace parley::test
