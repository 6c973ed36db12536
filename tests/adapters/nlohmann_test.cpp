#include "parley/nlohmann.hpp"

#include "parley/testing/fake_server.hpp"
#include "tests/support/check.hpp"

namespace parley::test {
namespace {

constexpr std::string_view every_kind =
    R"({"z":null,"yes":true,"low":-9223372036854775808,"high":18446744073709551615,"real":30.0,"text":"a\u0000é",)"
    R"("empty":{},"none":[],"pairs":[["a",1],["b",{"c":[null]}]]})";

TEST_CASE("every kind of value goes to nlohmann and back unchanged") {
  const Json ours = Json::parse(every_kind);
  const auto theirs = nlohmann::ordered_json::parse(every_kind);
  CHECK(to_nlohmann<nlohmann::ordered_json>(ours).dump() == theirs.dump());
  CHECK(from_nlohmann(theirs).dump() == ours.dump());
  CHECK(from_nlohmann(to_nlohmann(ours)) == ours);
  CHECK(nlohmann::json(ours).dump() == nlohmann::json::parse(every_kind).dump());
  CHECK(theirs.get<Json>() == ours);
}

TEST_CASE("what JSON cannot hold is refused") {
  CHECK_THROWS_AS(from_nlohmann(nlohmann::json::binary({1, 2})), UsageError);
  CHECK_THROWS_AS(from_nlohmann(nlohmann::json::parse("[[[1]]]"), 2), UsageError);
}

struct Query {
  std::string table;
  nlohmann::json filter;
  std::optional<nlohmann::ordered_json> sort;
  void fields(auto& field) {
    field("table", table);
    field("filter", filter);
    field("sort", sort);
  }
};

TEST_CASE("nlohmann values are members, arguments and results of calls") {
  testing::FakeServer server({.capabilities = {{"tools", {}}}});
  server.tool({.name = "echo"}, [](const testing::FakeRequest& call) {
    call.reply({{"structuredContent", call.arguments()}});
  });
  const Client client = connect(server.endpoint());

  const Query sent{"pets", nlohmann::json::parse(every_kind), nlohmann::ordered_json::parse(R"({"b":1,"a":-1})")};
  const auto back = client.tools().call<Query>("echo", sent);
  CHECK(back.filter.dump() == sent.filter.dump());
  CHECK(back.sort->dump() == R"({"b":1,"a":-1})");
  CHECK(client.tools().call<nlohmann::json>("echo", from_nlohmann(sent.filter)).dump() == sent.filter.dump());
}

}  // namespace
}  // namespace parley::test
