#include "parley/schema_lint.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {

TEST_CASE("a keyword that checks nothing is found, wherever it is") {
  const std::vector<std::pair<const char*, const char*>> rows = {
      {"{'requried':['a']}", "/requried"},
      {"{'properties':{'a':{'items':{'anyOf':[{'typ':'string'}]}}}}", "/properties/a/items/anyOf/0/typ"},
      {"{'$ref':'#/$defs/a','$defs':{'a':{'maximun':1}}}", "/$defs/a/maximun"},
      {"{'dependencies':{'a':['b']}}", "/dependencies"},
      {"{'$schema':'http://json-schema.org/draft-07/schema#','prefixItems':[false]}", "/prefixItems"},
      {"{'$schema':'http://json-schema.org/draft-07/schema#','$ref':'#','required':['a']}", "/required"},
      {"{'type':'array','minLength':1}", "/minLength"},
      {"{'type':'string','format':'email'}", "/format"},
      {"{'then':false}", "/then"},
      {"{'title':'a','required':[],'properties':{'a':{}}}", ""},
      {"true", ""},
  };
  for (const auto& [schema, pointer] : rows) {
    const Json parsed = loose(schema);
    const std::vector<Violation> found = ineffective_keywords(parsed);
    REQUIRE_MESSAGE(found.size() == 1, parsed);
    CHECK(found.front().pointer == pointer);
  }
}

TEST_CASE("names, data and notes are not taken for keywords") {
  for (const char* schema : {"{'properties':{'requried':{'const':{'typ':1}},'any':{}},'default':{'a':1},'x-note':1}",
                             "{'type':['integer','null'],'minimum':1,'description':'a'}", "{'not':{}}",
                             "{'if':{'required':['a']},'then':{'required':['b']}}"})
    CHECK_MESSAGE(ineffective_keywords(loose(schema)).empty(), std::string(schema));
}

}  // namespace parley::test
