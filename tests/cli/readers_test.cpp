// The parts of the command that work on text alone.
#include "cli/run_file.hpp"
#include "cli/text.hpp"
#include "cli/values.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {

TEST_CASE("KEY=VALUE takes its type from the schema") {
  const Json schema = loose(
      "{'$defs':{'zip':{'type':'string'},'loop':{'$ref':'#/$defs/"
      "loop'}},'allOf':[{'properties':{'inherited':{'type':'string'}}}],"
      "'properties':{'s':{'type':'string'},'n':{'type':'integer'},'b':{'type':'boolean'},'o':{'type':'object'},'e':{'"
      "enum':['1']},"
      "'ref':{'anyOf':[{'$ref':'#/$defs/"
      "zip'},{'type':'null'}]},'list':{'type':'array','items':{'type':'string'}},'loop':{'$ref':'#/$defs/loop'}}}");
  const std::vector<std::pair<std::vector<std::string>, const char*>> rows = {
      {{"s=01234"}, "{'s':'01234'}"},
      {{"s=12", "e=1", "inherited=true"}, "{'s':'12','e':'1','inherited':'true'}"},
      {{"s=\"a\""}, "{'s':'\\'a\\''}"},
      {{"s=", "n=-3", "b=True"}, "{'s':'','n':-3,'b':true}"},
      {{"s=a=b", "n=9007199254740993"}, "{'s':'a=b','n':9007199254740993}"},
      {{"n=many"}, "{'n':'many'}"},
      {{"ref=12"}, "{'ref':'12'}"},
      {{"ref=null", "o={\"a\":1}"}, "{'ref':null,'o':{'a':1}}"},
      {{"list=1", "list=2,3", "list=[\"4\"]"}, "{'list':['1','2,3','4']}"},
      {{"other=1", "word=x", "zero=01", "loop=2"}, "{'other':1,'word':'x','zero':'01','loop':2}"},
  };
  for (const auto& [words, expected] : rows) CHECK(cli::with_assignments({}, words, schema) == loose(expected));

  const std::vector<std::pair<std::vector<std::string>, const char*>> refused = {{{"s"}, "is not KEY=VALUE"},
                                                                                 {{"=1"}, "is not KEY=VALUE"},
                                                                                 {{"s=1", "s=2"}, "twice"},
                                                                                 {{"list=[a"}, "list: invalid JSON"}};
  for (const auto& row : refused)
    CHECK_CONTAINS(thrown<UsageError>([&] { return cli::with_assignments({}, row.first, schema); }).what(), row.second);
}

TEST_CASE("times are read with their units") {
  const std::vector<std::pair<std::string, int>> rows = {
      {"30", 30'000}, {"1.5s", 1500}, {"500ms", 500}, {"2M", 120'000}};
  for (const auto& [text, milliseconds] : rows) CHECK(cli::parse_duration(text).count() == milliseconds);
  for (const char* text : {"", "0", "-1", "nan", "1,5", "soon"})
    thrown<UsageError>([&] { return cli::parse_duration(text); });
}

TEST_CASE("text is made printable, and cut by its width on the screen") {
  CHECK(cli::printable("a\x1b[1m\r\n\tb\r\xc2\x9b\xff\xc3\xa9") ==
        "a\\u001b[1m\n\tb\\u000d\\u009b\xef\xbf\xbd\xc3\xa9");
  CHECK(cli::one_line("日本\n語です", 6) == "日本 …");
  CHECK(cli::suggestion("get_sun", {"echo", "get-sum"}) == " Did you mean \"get-sum\"?");
  CHECK(cli::suggestion("zzz", {"echo", "get-sum"}).empty());
}

TEST_CASE("a run file is read as people save it, and a mistake is named") {
  const auto steps = cli::parse_run_file("\xEF\xBB\xBF// Smoke.\r\n[{\"read\": \"a:b\", \"timeout\": 2},]\r\n");
  CHECK(steps.at(0).name == "read a:b");
  CHECK(steps.at(0).timeout == std::chrono::seconds(2));
  const std::vector<std::pair<const char*, const char*>> rows = {
      {"[]", "at least one step"},
      {"{'parleyRun':2,'steps':[]}", "must be 1"},
      {"[{'call':'a'},7]", "step 2: it must be an object"},
      {"[{'call':'a','read':'b'}]", "exactly one of"},
      {"[{'call':'a','Expect':{}}]", "Did you mean \"expect\"?"},
      {"[{'call':'a','expect':{'contain':'x'}}]", "Did you mean \"contains\"?"},
      {"[{'call':'a','expect':{'contains':[1]}}]", "must be a string"},
      {"[{'call':'a','expect':{'isError':'true'}}]", "true or false"},
      {"[{'call':'a','expect':{'error':1,'text':''}}]", "nothing else"},
      {"[{'call':'a','expect':{'schema':{'type':'int'}}}]", "/schema/type"},
      {"[{'call':'a','expect':{'schema':{'requried':['a']}}}]", "/schema/requried is not a keyword"},
      {"[{'call':'a','expect':{'contains':[]}}]", "cannot fail"},
      {"[{'call':'a','expect':{'contains':['a','']}}]", "cannot fail"},
      {"[{'call':'a','expect':{'result':{}}}]", "cannot fail"},
      {"[{'call':'a','expect':{'isError':false,'result':{'isError':true}}}]", "disagree"},
      {"[{'call':'a','arguments':[]}]", "must be an object"},
  };
  for (const auto& row : rows)
    CHECK_CONTAINS(thrown<UsageError>([&] { return cli::parse_run_file(loose(row.first).dump()); }).what(), row.second);
}

TEST_CASE("a key given twice is refused in a run file and in arguments") {
  const auto refusal = [](auto read) { return std::string(thrown<UsageError>(read).what()); };
  CHECK_CONTAINS(
      refusal([] { return cli::parse_run_file(R"([{"call":"a","expect":{"contains":"x","contains":"y"}}])"); }),
      "contains");
  CHECK_CONTAINS(refusal([] { return cli::parse_object(R"({"zip":1,"zip":2})"); }), "zip");
  const std::vector<std::string> words{R"(filter={"zip":1,"zip":2})"};
  CHECK_CONTAINS(refusal([&] { return cli::with_assignments({}, words, {}); }), "zip");
}

TEST_CASE("each kind of expectation can be met and missed") {
  const cli::StepOutcome good{loose("{'isError':false,'structuredContent':{'a':[{'b':1,'c':2}]}}"), "some text"};
  const cli::StepOutcome reported{loose("{'isError':true}")};
  const cli::StepOutcome refused{.error = loose("{'kind':'rpc','code':-1,'message':'no'}")};
  const std::vector<std::tuple<const cli::StepOutcome*, const char*, const char*>> rows = {
      {&good, "{'text':'some text'}", "{'text':'some'}"},
      {&good, "{'contains':['some','text']}", "{'contains':'other'}"},
      {&good, "{'structured':{'a':[{'b':1.0}]}}", "{'structured':{'a':[]}}"},
      {&good, "{'result':{'isError':false}}", "{'result':{'absent':null}}"},
      {&good, "{'schema':{'required':['a']}}", "{'schema':{'required':['z']}}"},
      {&good, "{}", "{'error':'rpc'}"},
      {&good, "{'isError':false}", "{'isError':true}"},
      {&reported, "{'isError':true}", "{}"},
      {&reported, "{'isError':true}", "{'isError':true,'schema':{'required':['a']}}"},
      {&refused, "{'error':'rpc'}", "{}"},
      {&refused, "{'error':-1}", "{'error':{'code':-2}}"},
  };
  for (const auto& [outcome, met, missed] : rows) {
    CHECK(cli::unmet_expectations(loose(met), *outcome).empty());
    CHECK(cli::unmet_expectations(loose(missed), *outcome).size() == 1);
  }
}

}  // namespace parley::test
