// What the reader accepts and refuses, and that the schema for editors agrees with it.
#include <random>

#include "parley/scenario.hpp"
#include "parley/schema.hpp"
#include "parley/user_input.hpp"
#include "tests/support/paths.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {
namespace {

const Schema& editors_schema() {
  static const Schema schema(Json::parse(read_file(source_path("toolkit/run/run-file.schema.json"))));
  return schema;
}

bool fits_editors_schema(const Json& file) { return editors_schema().validate(file).status == Verdict::Status::valid; }

Json in_format_2(const std::string& step) { return loose("{'parleyRun':2,'steps':[" + step + "]}"); }

std::string complaint_about(const Json& file) {
  try {
    const Scenario scenario(file);
    return "";
  } catch (const UsageError& error) {
    return error.what();
  }
}

/// It uses every key, and nothing that only the reader can judge: variables, matchers and schemas' contents.
Json file_with_every_key() {
  return loose(R"({'$schema':'x','parleyRun':2,'roots':['.'],'onCrash':'restart','steps':[
    {'name':'n','call':'a','arguments':{},'timeout':'2s','check':{'arguments':false,'result':true},
     'capture':{'a':'/a','b':{'from':'/b','matches':'b'}},'answers':[{},'accept'],'retry':{'for':1,'every':'5ms'},
     'expect':{'text':'t','contains':['c'],'matches':'m','structured':1,'isError':false,
               'notifications':['n',{'method':'notifications/resources/updated','params':{'uri':'u'}}]}},
    {'read':'r','retry':'1m','expect':{'anyOf':[{'error':-1},{'result':{'a':1}}]}},
    {'together':[{'prompt':'p'},{'request':'q','expect':{'error':'rpc'}}]},
    {'require':'tools'}]})");
}

/// The value with one part, at any depth, removed, replaced or added.
Json with_one_change(const Json& value, std::mt19937& random) {
  static const Json others =
      loose("[null,true,0,1,2,-1,1.5,'','x','/x','3s','skip','decline',[],['x'],[{}],{},{'call':'a'}]");
  static const Json keys = loose(
      "['call','read','together','arguments','check','retry','answers','error','anyOf','text',"
      "'notifications','capture','expect','timeout','for','from','method','params','roots','repeat','other']");
  const auto pick = [&](std::size_t count) { return random() % count; };
  const Json& other = others[pick(others.size())];
  if (value.empty() || pick(12) == 0) return other;
  const std::size_t chosen = pick(value.size());
  if (value.is_array()) {
    Json items = Json::array();
    for (std::size_t index = 0; index < value.size(); ++index)
      items.push_back(index == chosen ? with_one_change(value[index], random) : value[index]);
    return items;
  }
  const auto& [key, member] = value.members()[chosen];
  if (pick(8) == 0) return Json(value).erase(key);
  if (pick(8) == 0) return Json(value).set(keys[pick(keys.size())].as_string(), other);
  return Json(value).set(key, with_one_change(member, random));
}

}  // namespace

TEST_CASE("a run file is read as people save it, and is saved so that it reads again") {
  const Scenario scenario = Scenario::parse("\xEF\xBB\xBF// Smoke.\r\n[{\"read\": \"a:b\", \"timeout\": 2},]\r\n");
  const TempFolder folder;
  scenario.save((folder / "run.json").string());
  CHECK(Scenario::load((folder / "run.json").string()).json() == loose("[{'read':'a:b','timeout':2}]"));
  CHECK_CONTAINS(thrown<UsageError>([] { return Scenario::parse(R"([{"call":"a","name":"x","name":"y"}])"); }).what(),
                 "name");
}

TEST_CASE("a mistake of form is named by the reader, and marked by the schema") {
  const std::vector<std::pair<Json, const char*>> rows = {
      {loose("[]"), "at least one step"},
      {loose("{'parleyRun':3,'steps':[{'call':'a'}],'newer':1}"), "must be 1 or 2"},
      {loose("[{'call':'a'},7]"), "step 2: it must be an object"},
      {loose("[{'call':'a','read':'b'}]"), "exactly one of"},
      {loose("[{'call':'a','Expect':{}}]"), "Did you mean \"expect\"?"},
      {loose("[{'call':'a','expect':{'contain':'x'}}]"), "Did you mean \"contains\"?"},
      {loose("[{'call':'a','expect':{'contains':[1]}}]"), "must be a string"},
      {loose("[{'call':'a','expect':{'isError':'true'}}]"), "true or false"},
      {loose("[{'call':'a','expect':{'error':1,'text':''}}]"), "nothing else"},
      {loose("[{'call':'a','expect':{'contains':[]}}]"), "cannot fail"},
      {loose("[{'call':'a','expect':{'contains':['a','']}}]"), "cannot fail"},
      {loose("[{'call':'a','expect':{'result':{}}}]"), "cannot fail"},
      {loose("[{'call':'a','arguments':[]}]"), "must be an object"},
      {loose("[{'call':'a','capture':{}}]"), "needs format 2"},
      {loose("{'steps':[{'call':'a','expect':{'matches':'a'}}]}"), "needs format 2"},
      {in_format_2("{'call':'a','capture':{'id':'id'}}"), "not a JSON Pointer"},
      {in_format_2("{'call':'a','answers':['yes']}"), "\"accept\""},
      {in_format_2("{'call':'a','retry':{'every':1}}"), "needs \"for\""},
      {in_format_2("{'call':'a','timeout':'0s'}"), "not a time"},
      {in_format_2("{'read':'a','check':false}"), "calls no tool"},
      {in_format_2("{'together':[{'call':'a','retry':1}]}"), "together 1: it must be one request"},
      {in_format_2("{'call':'a','expect':{'notifications':['notifications/resources/updated']}}"), "to subscribe to"},
  };
  for (const auto& row : rows) {
    CHECK_CONTAINS(complaint_about(row.first), row.second);
    CHECK_MESSAGE(!fits_editors_schema(row.first), row.first);
  }
}

TEST_CASE("a mistake that no schema could see is named too") {
  const std::vector<std::pair<const char*, const char*>> rows = {
      {"{'call':'a','expect':{'schema':{'type':'int'}}}", "/schema/type"},
      {"{'call':'a','expect':{'schema':{'requried':['a']}}}", "/schema/requried is not a keyword"},
      {"{'call':'a','expect':{'isError':false,'result':{'isError':true}}}", "disagree"},
      {"{'call':'a','capture':{'ticket':'/a'}},{'read':'${tiket}'}", "Did you mean \"ticket\"?"},
      {"{'call':'${id}','capture':{'id':'/a'}}", "no earlier step captures"},
      {"{'call':'a','arguments':{'a':['${id']}}", "not closed"},
      {"{'call':'a','expect':{'matches':'('}}", "missing closing parenthesis"},
      {"{'call':'a','expect':{'structured':[{'$near':1}]}}", "go together"},
      {"{'call':'a','expect':{'structured':{'$contains':[]}}}", "cannot fail"},
      {"{'call':'a','expect':{'structured':{'$matches':'a','b':1}}}", "stands alone"},
  };
  for (const auto& row : rows) CHECK_CONTAINS(complaint_about(in_format_2(row.first)), row.second);
}

TEST_CASE("the schema and the reader agree on files with one change") {
  CHECK(editors_schema().problems().empty());
  const Json released = Scenario::load(source_path("tests/cli/release-0.1/steps.json").string()).json();
  CHECK(fits_editors_schema(released));
  CHECK(complaint_about(file_with_every_key()).empty());
  std::mt19937 random(1);
  std::size_t accepted = 0;
  constexpr std::size_t rounds = 3000;
  for (std::size_t round = 0; round < rounds; ++round) {
    const Json file = with_one_change(file_with_every_key(), random);
    const std::string complaint = complaint_about(file);
    REQUIRE_MESSAGE(fits_editors_schema(file) == complaint.empty(), complaint, " in ", file);
    if (complaint.empty()) ++accepted;
  }
  CHECK(accepted > rounds / 10);
  CHECK(accepted < rounds * 9 / 10);
}

TEST_CASE("a path becomes a file URI") {
  const std::string root = on_windows ? "C:/" : "";
  CHECK(file_uri((on_windows ? "C:\\" : "/") + std::string("a b/./\xC3\xA9#/")) ==
        "file:///" + root + "a%20b/%C3%A9%23");
  CHECK(file_uri("file:///a%20b") == "file:///a%20b");
  CHECK(file_uri(".") == file_uri(std::filesystem::current_path().string()));
  thrown<UsageError>([] { return file_uri("https://example.com"); });
}

}  // namespace parley::test
