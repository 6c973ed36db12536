#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {
namespace {

struct Row {
  const char* expected;
  const char* before;
  const char* after;
};

// clang-format off
/// The schema of one member, `x`, of the arguments.
const std::vector<Row> input_rows = {
    {"safe", "{'type':'integer'}", "{'type':'number'}"},
    {"safe", "{'type':'string'}", "{'type':['string','null']}"},
    {"safe", "{'type':'string'}", "{'anyOf':[{'type':'string'},{'type':'integer'}]}"},
    {"safe", "{'type':'string'}", "{}"},
    {"safe", "{'enum':['a']}", "{'enum':['a','b']}"},
    {"safe", "{'enum':['a','b']}", "{'type':'string'}"},
    {"safe", "{'type':'number','minimum':1}", "{'type':'number','minimum':0}"},
    {"safe", "{'type':'number','exclusiveMaximum':1}", "{'type':'number','maximum':1}"},
    {"safe", "{'type':'string','maxLength':5}", "{'type':'string'}"},
    {"safe", "{'type':'string','pattern':'^a'}", "{'type':'string'}"},
    {"safe", "{'type':'integer','multipleOf':4}", "{'type':'integer','multipleOf':2}"},
    {"safe", "{'type':'array','uniqueItems':true}", "{'type':'array'}"},
    {"safe", "{'properties':{'a':{}}}", "{'properties':{'a':{},'b':{'type':'string'}}}"},
    {"safe", "{'properties':{'a':{}},'required':['a']}", "{'properties':{'a':{}}}"},
    {"safe", "{'additionalProperties':false}", "{'additionalProperties':true}"},
    {"safe", "{'type':'string','description':'a'}", "{'type':'string','description':'b'}"},
    {"safe", "{'anyOf':[{'type':'string','title':'a'},{'type':'null'}]}", "{'anyOf':[{'type':'string','title':'b'},{'type':'null'}]}"},
    {"safe", "{'type':'boolean'}", "{'type':'boolean','default':false}"},
    {"safe", "{'properties':{'a':{}},'required':['a']}", "{'properties':{'a':{'default':true}}}"},
    {"safe", "{'type':'integer'}", "{'type':'integer','minimum':-9007199254740991,'maximum':9007199254740991}"},
    {"safe", "{'properties':{'a':{}}}", "{'properties':{'a':{},'b':{'default':1}},'required':['b']}"},
    {"safe", "{'properties':{'a':{}}}", "{'properties':{'a':{}},'additionalProperties':false}"},
    {"none", "{'properties':{'a':{'default':1}}}", "{'properties':{'a':{'default':1}},'required':['a']}"},
    {"review", "{'type':'boolean'}", "{'type':'boolean','default':true}"},
    {"review", "{'type':'string'}", "{'type':'string','default':'a'}"},
    {"review", "{'type':'boolean','default':true}", "{'type':'boolean'}"},
    {"review", "{'properties':{'a':{}},'additionalProperties':true}", "{'properties':{'a':{}},'additionalProperties':false}"},
    {"breaking", "{'type':'integer'}", "{'type':'integer','minimum':9007199254740991}"},
    {"breaking", "{'type':'integer','maximum':9223372036854775807}", "{'type':'integer','maximum':9007199254740991}"},
    {"breaking", "{'properties':{'a':{'default':1}},'required':['a']}", "{'properties':{'a':{}},'required':['a']}"},
    {"breaking", "{'type':'object'}", "{'type':'object','additionalProperties':false}"},
    {"breaking", "{'properties':{'a':{}},'additionalProperties':{'type':'string'}}", "{'properties':{'a':{}},'additionalProperties':false}"},
    {"safe", "{'type':'string','not':{'const':'a'}}", "{'type':'string'}"},
    {"safe", "{'type':'integer','not':{'const':1,'title':'a'}}", "{'type':'integer','not':{'const':1,'title':'b'}}"},
    {"safe", "{'oneOf':[{'const':'a'},{'const':'b'}]}", "{'oneOf':[{'const':'a'},{'const':'b'},{'const':'c'}]}"},
    {"safe", "{'type':'object','oneOf':[{'properties':{'k':{'const':1}},'required':['k']}]}",
             "{'type':'object','oneOf':[{'properties':{'k':{'const':2}},'required':['k']},{'properties':{'k':{'const':1}},'required':['k']}]}"},
    {"breaking", "{'type':'string'}", "{'type':'integer'}"},
    {"breaking", "{'type':'number'}", "{'type':'integer'}"},
    {"breaking", "{'type':['string','null']}", "{'type':'string'}"},
    {"breaking", "{}", "{'type':'string'}"},
    {"breaking", "{'type':'boolean'}", "{'const':true}"},
    {"breaking", "{'enum':['a','b']}", "{'enum':['a']}"},
    {"breaking", "{'enum':['a']}", "{'enum':['A']}"},
    {"breaking", "{'type':'string'}", "{'type':'string','enum':['a']}"},
    {"breaking", "{'enum':['abc']}", "{'type':'string','maxLength':2}"},
    {"breaking", "{'type':'number'}", "{'type':'number','minimum':0}"},
    {"breaking", "{'type':'number','minimum':0}", "{'type':'number','exclusiveMinimum':0}"},
    {"breaking", "{'type':'integer','maximum':10}", "{'type':'integer','maximum':9}"},
    {"breaking", "{'type':'string','minLength':1}", "{'type':'string','minLength':2}"},
    {"breaking", "{'type':'string'}", "{'type':'string','pattern':'^a'}"},
    {"breaking", "{'type':'string'}", "{'type':'string','format':'uri'}"},
    {"breaking", "{'type':'integer','multipleOf':2}", "{'type':'integer','multipleOf':3}"},
    {"breaking", "{'type':'array'}", "{'type':'array','maxItems':3}"},
    {"breaking", "{'type':'array'}", "{'type':'array','uniqueItems':true}"},
    {"breaking", "{'items':{'type':'string'}}", "{'items':{'type':'integer'}}"},
    {"breaking", "{'prefixItems':[{}]}", "{'prefixItems':[{},{'type':'string'}]}"},
    {"breaking", "{'properties':{'a':{}}}", "{'properties':{'a':{}},'required':['a']}"},
    {"breaking", "{'properties':{'a':{}}}", "{'properties':{'a':{},'b':{}},'required':['b']}"},
    {"breaking", "{'properties':{'a':{}}}", "{'properties':{}}"},
    {"breaking", "{'properties':{'a':{}}}", "{'properties':{'b':{}}}"},
    {"breaking", "{'additionalProperties':{'type':'string'}}", "{'additionalProperties':{'type':'string'},'properties':{'n':{'type':'integer'}}}"},
    {"breaking", "{'required':['a']}", "{'required':['a'],'properties':{'a':{'type':'string'}}}"},
    {"breaking", "{'items':{'anyOf':[{'properties':{'a':{'enum':[1,2]}}},{'type':'null'}]}}", "{'items':{'anyOf':[{'properties':{'a':{'enum':[1]}}},{'type':'null'}]}}"},
    {"breaking", "{'allOf':[{'properties':{'a':{}}}]}", "{'allOf':[{'properties':{'a':{}}},{'properties':{'b':{}},'additionalProperties':false}]}"},
    {"review", "{'type':'string','pattern':'^a'}", "{'type':'string','pattern':'^[ab]'}"},
    {"review", "{'not':{'enum':[1]}}", "{'not':{'enum':[1,2]}}"},
    {"review", "{'type':'object'}", "{'type':'object','if':{'required':['a']},'then':{'required':['b']}}"},
    {"review", "{'type':'object'}", "{'type':'object','properties':{'a':{'type':'string'}}}"},
    {"review", "{'oneOf':[{'type':'integer'}]}", "{'oneOf':[{'type':'integer'},{'type':'number'}]}"},
    {"review", "{'oneOf':[{'maximum':1},{'minimum':5}]}", "{'oneOf':[{'maximum':7},{'minimum':5}]}"},
    {"review", "{'$ref':'https://example.com/a'}", "{'$ref':'https://example.com/b'}"},
    {"review", "{'type':'integer','default':1}", "{'type':'integer','default':2}"},
    {"review", "{'type':'string','nullable':true}", "{'type':'string'}"},
    {"review", "{'enum':['a']}", "{'type':'string','pattern':'^b'}"},
    {"review", "{'type':'int'}", "{'type':'string'}"},
    {"review", "{'required':['a'],'patternProperties':{'^a':{}},'additionalProperties':false}",
               "{'required':['a'],'patternProperties':{'^a':{}},'additionalProperties':false,'properties':{'a':{'type':'null'}}}"},
    {"review", "{'minimum':1}", "{'minimum':1,'exclusiveMinimum':true}"},
    {"review", "{'patternProperties':{'^a':{}},'additionalProperties':false}", "{'additionalProperties':false}"},
    {"review", "{'properties':{'a':{}}}", "{'properties':{'a':{}},'unevaluatedProperties':false}"},
    {"none", "{'type':['string','null']}", "{'anyOf':[{'type':'null'},{'type':'string'}]}"},
    {"none", "{'type':['string','null']}", "{'oneOf':[{'type':'null'},{'type':'string'}]}"},
    {"none", "{'const':'a'}", "{'type':'string','enum':['a']}"},
    {"none", "{'enum':['a','b']}", "{'anyOf':[{'const':'b'},{'const':'a'}]}"},
    {"none", "{'enum':[1]}", "{'enum':[1.0]}"},
    {"none", "{'type':'boolean'}", "{'enum':[true,false]}"},
    {"none", "{'type':'integer','exclusiveMinimum':0}", "{'type':'integer','minimum':1}"},
    {"none", "{'type':'integer'}", "{'type':'number','multipleOf':1}"},
    {"none", "{'type':'string'}", "{'type':'string','minLength':0,'maximum':3}"},
    {"none", "{'type':'string'}", "{'anyOf':[{'not':{}},{'type':'string'}]}"},
    {"none", "{'type':'object'}", "{'type':'object','additionalProperties':{},'required':[],'properties':{},'propertyNames':{'type':'string'}}"},
    {"none", "{'properties':{'a':{},'b':{}},'required':['a']}", "{'allOf':[{'properties':{'b':true}},{'properties':{'a':{}},'required':['a']}]}"},
    {"none", "{'items':[{'type':'string'}],'additionalItems':false}", "{'prefixItems':[{'type':'string'}],'items':false}"},
    {"none", "{'anyOf':[{'required':['a']},{'required':['b']}]}", "{'anyOf':[{'required':['b']},{'required':['a']}]}"},
};

/// The schema of one field, `x`, of the result.
const std::vector<Row> output_rows = {
    {"safe", "{'properties':{'a':{}},'additionalProperties':false}", "{'properties':{'a':{},'b':{}},'required':['b'],'additionalProperties':false}"},
    {"safe", "{'enum':['a']}", "{'enum':['a','b']}"},
    {"safe", "{'enum':['a','b']}", "{'enum':['a']}"},
    {"safe", "{'type':['string','null']}", "{'type':'string'}"},
    {"safe", "{'type':'number'}", "{'type':'integer','minimum':0}"},
    {"safe", "{'properties':{'a':{}}}", "{'properties':{'a':{}},'required':['a']}"},
    {"breaking", "{'properties':{'a':{}}}", "{'properties':{}}"},
    {"safe", "{'type':'integer','maximum':9007199254740991}", "{'type':'integer'}"},
    {"safe", "{'type':'object','properties':{'a':{},'b':{}}}", "{'type':'object','anyOf':[{'properties':{'a':{}}},{'properties':{'b':{},'c':{}}}]}"},
    {"breaking", "{'properties':{'a':{}}}", "{'properties':{'a':false}}"},
    {"breaking", "{'properties':{'a':{}},'required':['a']}", "{'properties':{'a':{}}}"},
    {"breaking", "{'type':'string'}", "{'type':['string','null']}"},
    {"breaking", "{'enum':['a']}", "{'enum':['a',null]}"},
    {"breaking", "{'type':'integer'}", "{'type':'number'}"},
    {"breaking", "{'type':'string'}", "{'type':'array'}"},
    {"breaking", "{'type':'array','minItems':1}", "{'type':'array'}"},
    {"breaking", "{'items':{'properties':{'a':{'type':'string'}}}}", "{'items':{'properties':{'a':{'type':'integer'}}}}"},
    {"review", "{'enum':['ok','bad']}", "{'enum':['fine','bad']}"},
};

/// Whole input schemas.
const std::vector<Row> root_rows = {
    {"safe", "{'type':'object'}", "{'type':'object','properties':{'a':{'type':'string'}}}"},
    {"none", "{'properties':{'a':{}}}", "{'type':'object','properties':{'a':{}},'$schema':'http://json-schema.org/draft-07/schema#'}"},
    {"none", "{'properties':{'a':{'type':'string'}}}", "{'properties':{'a':{'$ref':'#/$defs/a~1b%20c'}},'$defs':{'a/b c':{'type':'string'},'unused':false}}"},
    {"none", "{'type':'object','properties':{'next':{'$ref':'#'}}}", "{'$ref':'#/$defs/n','$defs':{'n':{'properties':{'next':{'properties':{'next':{'$ref':'#/$defs/n'}},'type':'object'}},'type':'object'}}}"},
    {"breaking", "{'properties':{'a':{'$ref':'#/$defs/a'}},'$defs':{'a':{'type':'string'}}}", "{'properties':{'a':{'$ref':'#/$defs/a'}},'$defs':{'a':{'type':'null'}}}"},
    {"breaking", "{'properties':{'n':{'$ref':'#'},'v':{'maximum':2}}}", "{'properties':{'n':{'$ref':'#'},'v':{'maximum':1}}}"},
    {"review", "{'not':{'$ref':'#/$defs/a'},'$defs':{'a':{'required':['p','q']}}}", "{'not':{'$ref':'#/$defs/a'},'$defs':{'a':{'required':['p']}}}"},
    {"review", "{'$ref':'#'}", "{'$ref':'#','required':['a']}"},
    {"review", "{'properties':{'a':{'$ref':'#x'}},'$defs':{'a':{'$anchor':'x'}}}", "{'properties':{'a':{'$ref':'#x'}},'$defs':{'a':{'$anchor':'x','type':'null'}}}"},
};

/// Members of the snapshot file.
const std::vector<Row> contract_rows = {
    {"safe", "{}", "{'tools':[{'name':'a'}]}"},
    {"safe", "{}", "{'resources':[{'uri':'a:b'}]}"},
    {"safe", "{}", "{'templates':[{'uriTemplate':'a:{b}'}]}"},
    {"safe", "{}", "{'prompts':[{'name':'a'}]}"},
    {"safe", "{}", "{'capabilities':{'workflows':{}}}"},
    {"safe", "{'capabilities':{'tools':{}}}", "{'capabilities':{'tools':{'listChanged':true}}}"},
    {"safe", "{'instructions':'a'}", "{'instructions':'b'}"},
    {"safe", "{'tools':[{'name':'a','description':'b'}]}", "{'tools':[{'name':'a','description':'c'}]}"},
    {"safe", "{'tools':[{'name':'a'}]}", "{'tools':[{'name':'a','outputSchema':{},'annotations':{'readOnlyHint':true}}]}"},
    {"safe", "{'prompts':[{'name':'a'}]}", "{'prompts':[{'name':'a','arguments':[{'name':'b'}]}]}"},
    {"breaking", "{'tools':[{'name':'a'}]}", "{'tools':[{'name':'b'}]}"},
    {"breaking", "{'resources':[{'uri':'a:b'}]}", "{}"},
    {"breaking", "{'templates':[{'uriTemplate':'a:{b}'}]}", "{}"},
    {"breaking", "{'prompts':[{'name':'a'}]}", "{}"},
    {"breaking", "{'capabilities':{'logging':{}}}", "{}"},
    {"breaking", "{'capabilities':{'resources':{'subscribe':true}}}", "{'capabilities':{'resources':{'subscribe':false}}}"},
    {"breaking", "{'capabilities':{'extensions':{'a.b/c':{}}}}", "{'capabilities':{'extensions':{}}}"},
    {"breaking", "{'server':{'extensions':{'acme':{}}}}", "{}"},
    {"breaking", "{'revision':'2025-11-25'}", "{'revision':'2024-11-05'}"},
    {"breaking", "{'tools':[{'name':'a','annotations':{'readOnlyHint':true}}]}", "{'tools':[{'name':'a'}]}"},
    {"breaking", "{'tools':[{'name':'a','outputSchema':{}}]}", "{'tools':[{'name':'a'}]}"},
    {"breaking", "{'tools':[{'name':'a'}]}", "{'tools':[{'name':'a','execution':{'taskSupport':'required'}}]}"},
    {"breaking", "{'resources':[{'uri':'a:b','mimeType':'text/csv'}]}", "{'resources':[{'uri':'a:b','mimeType':'image/png'}]}"},
    {"breaking", "{'prompts':[{'name':'a','arguments':[{'name':'b'}]}]}", "{'prompts':[{'name':'a','arguments':[{'name':'b','required':true}]}]}"},
    {"breaking", "{'prompts':[{'name':'a'}]}", "{'prompts':[{'name':'a','arguments':[{'name':'b','required':true}]}]}"},
    {"breaking", "{'prompts':[{'name':'a','arguments':[{'name':'b'}]}]}", "{'prompts':[{'name':'a'}]}"},
    {"review", "{'tools':[{'name':'a','annotations':{'destructiveHint':false}}]}", "{'tools':[{'name':'a'}]}"},
    {"review", "{'capabilities':{'experimental':{'most':9}}}", "{'capabilities':{'experimental':{'most':3}}}"},
    {"review", "{'clientCapabilities':{'roots':{}}}", "{}"},
    {"review", "{'revision':'2025-11-25'}", "{'revision':'2026-07-28'}"},
    {"safe", "{'revision':'2024-11-05','clientCapabilities':{'roots':{}}}", "{'revision':'2025-11-25','clientCapabilities':{'roots':{},'elicitation':{}}}"},
    {"safe", "{'revision':'2025-11-25','capabilities':{'tasks':{}}}", "{'revision':'2026-07-28','oldestRevision':'2025-06-18'}"},
    {"breaking", "{'revision':'2024-11-05'}", "{'revision':'2025-11-25','oldestRevision':'2025-03-26'}"},
    {"none", "{'server':{'version':'2.0.0'}}", "{'server':{'version':'1.0.0'}}"},
    {"none", "{'capabilities':{'tools':[]}}", "{'capabilities':{'tools':{'listChanged':false}}}"},
    {"none", "{'tools':[{'name':'a'},{'name':'b'}]}", "{'tools':[{'name':'b'},{'name':'a','annotations':{'readOnlyHint':false}}]}"},
};
// clang-format on

void check_rows(const std::vector<Row>& rows, Snapshot (*contract)(const Json&)) {
  for (const Row& row : rows) {
    const Diff found = diff(contract(loose(row.before)), contract(loose(row.after)));
    INFO(std::string(row.before), " -> ", std::string(row.after), "\n", found.text());
    CHECK(worst(found) == std::string(row.expected));
    CHECK(found.compatible() == (worst(found) == "none" || worst(found) == "safe"));
  }
}

Json with_member(const Json& schema) { return {{"type", "object"}, {"properties", {{"x", schema}}}}; }

Json reference_to(int index) { return {{"$ref", "#/$defs/d" + std::to_string(index)}}; }

/// Definitions d0 to d`count`, each made by `link` from a reference to the next.
Json chained(int count, const Json& last, Json (*link)(const Json& next)) {
  Json definitions;
  for (int index = 0; index < count; ++index)
    definitions.set("d" + std::to_string(index), link(reference_to(index + 1)));
  definitions.set("d" + std::to_string(count), last);
  return with_member(reference_to(0)).set("$defs", definitions);
}

Diff diff_chains(int count, Json (*link)(const Json&)) {
  return diff(taking(chained(count, {{"maximum", 2}}, link)), taking(chained(count, {{"maximum", 1}}, link)));
}

}  // namespace

TEST_CASE("changes to an input are classed") {
  check_rows(input_rows, [](const Json& schema) { return taking(with_member(schema)); });
  check_rows(root_rows, taking);
}

TEST_CASE("changes to an output are classed") {
  check_rows(output_rows, [](const Json& schema) { return returning(with_member(schema)); });
}

TEST_CASE("changes to the rest of a contract are classed") {
  check_rows(contract_rows, [](const Json& members) {
    Json file = Snapshot().json();
    for (const auto& [key, value] : members.members()) file.set(key, value);
    return Snapshot::parse(file.dump());
  });
}

TEST_CASE("each change has a path and a sentence, and the worst come first") {
  const Diff found = diff(taking(loose("{'properties':{'a b':{'items':{'properties':{'c':{'enum':[1,2]}}}}}}")),
                          taking(loose("{'properties':{'a b':{'items':{'properties':{'c':{'enum':[1]}}}},'a':{}}}")));
  CHECK(found.text() ==
        "breaking tools.t.input[\"a b\"][].c: it no longer accepts 2\n"
        "safe tools.t.input.a: there is a new optional input\n");
}

TEST_CASE("an alternative that a union gains or loses is reported as one") {
  const Json media =
      loose("{'type':'object','properties':{'type':{'enum':['image','audio']},'data':{}},'required':['type','data']}");
  const Json link =
      loose("{'type':'object','properties':{'type':{'const':'link'},'uri':{}},'required':['type','uri']}");
  const Json either = {{"anyOf", Json::array({media, link})}};
  CHECK(diff(returning(media), returning(either)).text() ==
        "breaking tools.t.output: it may now return another kind of object (type: \"link\")\n");
  CHECK(diff(returning(either), returning(media)).text() ==
        "safe tools.t.output: it no longer returns one kind of object (type: \"link\")\n");
  CHECK(diff(taking(either), taking(media)).text() ==
        "breaking tools.t.input: it no longer accepts one kind of object (type: \"link\")\n");
}

TEST_CASE("references that fan out, run deep or go round are compared without blowing up") {
  const Diff fan = diff_chains(200, [](const Json& next) { return Json{{"properties", {{"l", next}, {"r", next}}}}; });
  CHECK(worst(fan) == "breaking");
  CHECK(fan.changes.size() == 1);
  const Diff deep = diff_chains(3000, with_member);
  CHECK(worst(deep) == "breaking");
  CHECK(deep.text().size() < 600);
  CHECK(worst(diff_chains(40, [](const Json& next) {
          return Json{{"anyOf", Json::array({next, next})}};
        })) == "breaking");
  CHECK(worst(diff_chains(40, [](const Json& next) {
          return Json{{"allOf", Json::array({next, next})}};
        })) == "breaking");
  CHECK(worst(diff_chains(3000, [](const Json& next) { return next; })) == "review");

  const Diff product = diff_chains(
      40, [](const Json& next) { return Json(next).set("anyOf", loose("[{'minimum':0},{'minLength':1}]")); });
  CHECK_CONTAINS(product.text(), "review tools.t.input: the schema changed, and is too intricate");
  // Circles of 211 and 223 meet in 47,053 pairs.
  const Diff circles =
      diff(taking(chained(211, reference_to(0), with_member)), taking(chained(223, reference_to(0), with_member)));
  CHECK(worst(circles) == "review");
}

TEST_CASE("a thousand changed tools, and a union of a thousand objects, are each compared in full") {
  Snapshot before;
  Snapshot after;
  Json old_union = Json::array();
  Json new_union = Json::array();
  for (int index = 0; index < 1000; ++index) {
    before.tools.push_back({.name = std::to_string(index), .input_schema = with_member({{"maximum", 1}})});
    after.tools.push_back({.name = std::to_string(index), .input_schema = with_member({{"maximum", 2}})});
    old_union.push_back(with_member({{"const", index}}).set("required", Json::array({"x"})));
    new_union.push_back(with_member({{"const", 1000 - index}}).set("required", Json::array({"x"})));
  }
  CHECK(diff(before, after).changes.size() == 1000);
  CHECK_CONTAINS(diff(taking({{"oneOf", old_union}}), taking({{"oneOf", new_union}})).text(), "breaking tools.t.input");
}

}  // namespace parley::test
