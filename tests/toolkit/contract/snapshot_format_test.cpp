#include "tests/support/paths.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {

TEST_CASE("a snapshot's text does not depend on the order that a server used, or on sizes and times") {
  const Snapshot first{
      .tools = {{.name = "b", .input_schema = loose("{'required':['x','y'],'properties':{'y':{'enum':[2,1]},'x':{}}}")},
                {.name = "a"}},
      .resources = {{.uri = "a:b", .size = 1, .annotations = Annotations{.last_modified = "today"}}}};
  const Snapshot second{
      .tools = {{.name = "a"},
                {.name = "b",
                 .input_schema = loose("{'properties':{'x':{},'y':{'enum':[1,2]}},'required':['y','x']}")}},
      .resources = {{.uri = "a:b", .size = 2}}};
  CHECK(first.dump() == second.dump());
  CHECK(Snapshot::parse(first.dump()).dump() == first.dump());
  CHECK_CONTAINS(first.dump(), "\n  \"parleySnapshot\": 1,\n");
}

TEST_CASE("lists that are data keep their order in a snapshot") {
  const Json schema = loose("{'default':{'required':['b','a']},'enum':[2,1],'enumNames':['two','one']}");
  CHECK(Snapshot::parse(taking(schema).dump()).tools.at(0).input_schema == schema);
}

TEST_CASE("a snapshot is read as people save it") {
  const std::string clean = taking({{"type", "object"}}).dump();
  std::string saved = "\xEF\xBB\xBF// Reviewed.\r\n";
  for (const char c : clean) saved += c == '\n' ? "\r\n" : std::string(1, c);
  CHECK(Snapshot::parse(saved).dump() == clean);
}

TEST_CASE("a bad snapshot is refused with its cause") {
  const auto with = [](const char* key, const char* value) { return Snapshot().json().set(key, loose(value)).dump(); };
  const std::vector<std::pair<std::string, const char*>> rows = {
      {"{\n<<<<<<< HEAD", "line 2"},
      {R"({"tools":[],"tools":[]})", "\"tools\""},
      {"[]", "not a snapshot"},
      {with("parleySnapshot", "2"), "format 2"},
      {with("revision", "'2031-01-01'"), "2031-01-01"},
      {with("tools", "null"), "/tools must be an array"},
      {with("tools", "[{}]"), "/tools/0/name is required"},
      {with("tools", "[{'name':'a'},{'name':'a'}]"), "\"a\" twice"},
      {with("prompts", "[{'name':'a','arguments':[{}]}]"), "/prompts/0/arguments/0/name"},
      {with("instructons", "'a'"), "\"instructons\" is not a member"},
      {with("capabilities", "7"), "/capabilities must be an object"},
  };
  for (const auto& row : rows)
    CHECK_CONTAINS(thrown<UsageError>([&] { return Snapshot::parse(row.first); }).what(), row.second);

  const TempFolder folder;
  CHECK_CONTAINS(thrown<UsageError>([&] { return Snapshot::load((folder / "none").string()); }).what(),
                 "none\": No such file");
  CHECK_CONTAINS(thrown<UsageError>([&] { Snapshot().save((folder / "a/b").string()); }).what(), "cannot write");
}

}  // namespace parley::test
