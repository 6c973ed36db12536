// The parts of the command that work on text alone.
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
  for (const auto& [text, milliseconds] : rows) CHECK(parse_duration(text).count() == milliseconds);
  for (const char* text : {"", "0", "-1", "nan", "1,5", "soon"})
    thrown<UsageError>([&] { return parse_duration(text); });
}

TEST_CASE("text is made printable, and cut by its width on the screen") {
  CHECK(cli::printable("a\x1b[1m\r\n\tb\r\xc2\x9b\xff\xc3\xa9") ==
        "a\\u001b[1m\n\tb\\u000d\\u009b\xef\xbf\xbd\xc3\xa9");
  CHECK(cli::one_line("日本\n語です", 6) == "日本 …");
  CHECK(suggestion("get_sun", {"echo", "get-sum"}) == " Did you mean \"get-sum\"?");
  CHECK(suggestion("zzz", {"echo", "get-sum"}).empty());
}

TEST_CASE("a key given twice is refused in arguments") {
  const auto refusal = [](auto read) { return std::string(thrown<UsageError>(read).what()); };
  CHECK_CONTAINS(refusal([] { return cli::parse_object(R"({"zip":1,"zip":2})"); }), "zip");
  const std::vector<std::string> words{R"(filter={"zip":1,"zip":2})"};
  CHECK_CONTAINS(refusal([&] { return cli::with_assignments({}, words, {}); }), "zip");
}

}  // namespace parley::test
