// The kinds of member beyond plain structs and vectors, and how a typed call finds its value in a result.
#include "parley/members.hpp"

#include <filesystem>
#include <set>

#include "tests/support/check.hpp"

template <>
struct parley::Codec<std::chrono::seconds> {
  static Json write(std::chrono::seconds time) { return std::to_string(time.count()) + "s"; }
  static std::chrono::seconds read(const Json& json) {
    if (!json.as_string().ends_with('s')) throw std::invalid_argument("it has no unit");
    return std::chrono::seconds(std::stoi(std::string(json.as_string())));
  }
};

namespace parley::test::members {

enum class Colour : std::uint8_t { red = 4, green = 9 };
constexpr EnumNames<Colour, 2> names(Colour /*any*/) { return {{{Colour::red, "red"}, {Colour::green, "green"}}}; }

struct Patch {
  Nullable<std::string> owner{};
  std::optional<Nullable<int>> limit{};
  std::optional<Box<Patch>> next{};
  void fields(auto& field) {
    field("owner", owner);
    field("limit", limit);
    field("next", next);
    field.closed();
  }
};

struct Job {
  std::set<std::string> labels{};
  std::array<int, 2> size{};
  std::tuple<std::string, bool> flag{};
  std::filesystem::path folder{};
  std::chrono::seconds timeout{};
  Open<Colour> colour{};
  void fields(auto& field) {
    field("labels", labels);
    field("size", size);
    field("flag", flag);
    field("folder", folder);
    field("timeout", timeout);
    field("colour", colour);
  }
};

struct Count {
  std::optional<int> count{};
  void fields(auto& field) { field("count", count); }
};

struct Wrapped {
  int result = 0;
  void fields(auto& field) { field("result", result); }
};

namespace {

template <class T>
std::string complaint(const Json& json) {
  return thrown<ValidationError>([&] { return from_json<T>(json); }).what();
}

TEST_CASE("null is told from absent") {
  for (const char* text : {R"({"owner": null})", R"({"owner": "a", "limit": null})",
                           R"({"owner": null, "limit": 3, "next": {"owner": "b"}})"})
    CHECK(to_json(from_json<Patch>(Json::parse(text))) == Json::parse(text));
  CHECK(to_json(Patch{.limit = nullptr}) == Json{{"owner", nullptr}, {"limit", nullptr}});
  CHECK(to_json(Patch{.owner = "a", .limit = std::optional<int>()}) == Json{{"owner", "a"}});
  CHECK_CONTAINS(complaint<Patch>({}), "/owner is required but missing");
  CHECK_CONTAINS(complaint<Patch>({{"owner", nullptr}, {"limt", 1}}), "/limt is not allowed");
  CHECK_THROWS_AS(to_json(Box<Patch>()), UsageError);
}

TEST_CASE("sets, arrays, tuples, paths, open enums and types with a codec") {
  const Json json = Json::parse(R"({"labels": ["a", "b"], "size": [3, 4], "flag": ["x", true], "folder": "d/größe",
                                    "timeout": "30s", "colour": "blue"})");
  const auto job = from_json<Job>(json);
  CHECK(job.folder.filename() == u8"größe");
  CHECK(job.timeout.count() == 30);
  CHECK(!job.colour.known());
  CHECK(to_json(job) == json);
  CHECK((from_json<Open<Colour>>("green") == Colour::green));
  CHECK_CONTAINS(complaint<Job>(Json(json).set("size", Json::array({1}))), "/size must be an array of 2");
  CHECK_CONTAINS(complaint<Job>(Json(json).set("flag", Json::array({"x", 1}))), "/flag/1 must be a boolean");
  CHECK_CONTAINS(complaint<Job>(Json(json).set("timeout", "30")), "/timeout cannot be read: it has no unit");
}

TEST_CASE("a brace literal takes containers, enums and structs") {
  const std::vector<std::string> paths{"a", "b"};
  const Json json = {{"paths", paths}, {"n", Count{2}}, {"colour", Colour::red}};
  CHECK(json == Json::parse(R"({"paths": ["a", "b"], "n": {"count": 2}, "colour": "red"})"));
}

TEST_CASE("a required member takes only what it can hold") {
  CHECK(!std::is_default_constructible_v<Required<std::vector<int>>>);
  CHECK(std::is_convertible_v<int, Required<double>>);
  CHECK(!std::is_convertible_v<double, Required<std::int64_t>>);
  CHECK(!std::is_convertible_v<const char*, Required<bool>>);
}

ToolResult wrapping(const Json& value) { return {.structured_content = Json{{"result", value}}}; }
ToolResult saying(const std::string& text) { return {.content = {TextContent{.text = text}}}; }

TEST_CASE("a typed result is found inside Python's wrapper") {
  CHECK(structured<int>(wrapping(7)) == 7);
  CHECK(structured<std::string>(wrapping("7")) == "7");
  CHECK(structured<Count>(wrapping({{"count", 7}})).count == 7);
  CHECK(structured<Count>(wrapping(R"({"count": 7})")).count == 7);
  CHECK(!structured<std::optional<Count>>(wrapping(nullptr)));
  CHECK(structured<Wrapped>(wrapping(7)).result == 7);
  CHECK(structured<Json>(wrapping(7)) == Json{{"result", 7}});
  CHECK_CONTAINS(thrown<ValidationError>([] {
                   return structured<Count>(wrapping({{"count", "x"}}));
                 }).what(),
                 "/result/count must be an integer");
}

TEST_CASE("a typed result is read from text where there is no structured content") {
  CHECK(structured<Count>(saying(R"({"count": 7})")).count == 7);
  CHECK(structured<std::string>(saying("[1]")) == "[1]");
  CHECK_CONTAINS(thrown<ValidationError>([] { return structured<Count>(saying("Done")); }).what(), "is not JSON");
  ToolResult failed = saying("7");
  failed.is_error = true;
  CHECK_CONTAINS(thrown<ValidationError>([&] { return structured<int>(failed); }).what(), "reported an error");
}

}  // namespace
}  // namespace parley::test::members
