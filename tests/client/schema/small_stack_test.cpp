// The deepest input that the default limits allow, on the smallest stack that a host's thread is likely to have.
#include <array>
#include <future>
#include <thread>

#include "client/base/deep_work.hpp"
#include "client/json/storage.hpp"
#include "client/protocol/mirrored_headers.hpp"
#include "parley/schema.hpp"
#include "tests/support/check.hpp"

namespace parley::test {
namespace {

// Of 128 KiB, 32 are left for the caller. Without optimisation frames are larger, and with a sanitizer larger again.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr std::size_t stack_scale = 16;
#elif defined(NDEBUG)
constexpr std::size_t stack_scale = 1;
#else
constexpr std::size_t stack_scale = 4;
#endif
constexpr std::size_t deepest = ParseOptions().max_depth;

template <class Work>
auto on_small_stack(Work work) {
  std::packaged_task<decltype(work())()> task([&] {
    std::array<volatile char, std::size_t{32} << 10U> callers_frames{};
    auto result = work();
    callers_frames.front() = callers_frames.back();
    return result;
  });
  REQUIRE(internal::run_on_new_stack(stack_scale * (std::size_t{128} << 10U), std::ref(task), [] {}));
  return task.get_future().get();
}

std::string nested_text(std::string_view open, std::string_view middle, std::string_view close, std::size_t depth) {
  std::string text;
  for (std::size_t level = 0; level < depth; ++level) text += open;
  text += middle;
  for (std::size_t level = 0; level < depth; ++level) text += close;
  return text;
}

Verdict small_stack_verdict(const std::string& schema, const std::string& value) {
  return on_small_stack([&] { return Schema(Json::parse(schema)).validate(Json::parse(value)); });
}

struct Branch {
  std::vector<Branch> more;
  void fields(auto& field) { field("more", more); }
};

TEST_CASE("the deepest value is parsed, written, compared and destroyed on a small stack") {
  for (const std::string& text :
       {nested_text("[", "1.5", "]", deepest), nested_text(R"({"a":)", "1.5", "}", deepest)}) {
    CHECK(on_small_stack([&] { return Json::parse(text).dump(); }) == text);
    CHECK(on_small_stack([&] { return Json::parse(text, {.relaxed = true}).dump({.sort_keys = true}); }) == text);
    CHECK(on_small_stack([&] { return Json::parse(Json::parse(text).dump({.indent = 1})) == Json::parse(text); }));
  }
  CHECK(on_small_stack([] {
          Json built;
          for (std::size_t level = 0; level < deepest / 2; ++level) built = {{"a", Json::array({built})}};
          return internal::retained_bytes(built);
        }) > deepest * sizeof(Json));
}

TEST_CASE("the deepest value is decoded on a small stack") {
  const Json sound = Json::parse(nested_text(R"({"more":[)", "", "]}", deepest / 2));
  CHECK(to_json(on_small_stack([&] { return from_json<Branch>(sound); })) == sound);
  const Json faulty = Json::parse(nested_text(R"({"more":[)", "5", "]}", deepest / 2));
  const auto error = thrown<ValidationError>([&] { return on_small_stack([&] { return from_json<Branch>(faulty); }); });
  CHECK(error.violations().at(0).pointer == nested_text("/more/0", "", "", deepest / 2));
}

TEST_CASE("the deepest value gets a real verdict on a small stack") {
  using enum Verdict::Status;
  const std::string tree = R"({"$ref": "#/$defs/tree", "$defs": {"tree": {"anyOf": [{"type": "integer"},
      {"type": "object", "unevaluatedProperties": false, "allOf": [{"properties": {"a": {"$ref": "#"}}}]}]}}})";
  CHECK(small_stack_verdict(tree, nested_text(R"({"a":)", "1", "}", deepest)).status == valid);
  CHECK(small_stack_verdict(tree, nested_text(R"({"a":)", "null", "}", deepest)).status == invalid);
  // Each level also walks all that lies below it.
  const std::string walking = R"({"uniqueItems": true, "not": {"const": 0}, "prefixItems": [{"$ref": "#"}]})";
  const std::string twins = nested_text("[", "1", "]", deepest - 1);
  CHECK(small_stack_verdict(walking, "[" + twins + "," + twins + "]").status != valid);
  CHECK(small_stack_verdict(R"({"const":)" + twins + "}", twins).status == valid);
  CHECK(small_stack_verdict(R"({"const":)" + twins + "}", "1").status == invalid);
  const std::string deep_schema = nested_text(R"({"items":)", "false", "}", deepest);
  CHECK(small_stack_verdict(deep_schema, nested_text("[", "1", "]", deepest)).status == invalid);
  CHECK(small_stack_verdict(R"({"$ref": "https://json-schema.org/draft/2020-12/schema"})", deep_schema).status ==
        valid);
}

TEST_CASE("long chains of references and nested patterns are safe on a small stack") {
  const auto chain = [](int links) {
    Json definitions = {{std::to_string(links), false}};
    for (int link = 0; link < links; ++link)
      definitions.set(std::to_string(link), {{"$ref", "#/$defs/" + std::to_string(link + 1)}});
    return Json{{"$ref", "#/$defs/0"}, {"$defs", definitions}}.dump();
  };
  CHECK(small_stack_verdict(chain(2000), "1").status == Verdict::Status::invalid);
  CHECK_CONTAINS(small_stack_verdict(chain(9000), "1").reason, "cycle");
  for (const std::string& pattern : {nested_text("(?:", "a", ")+", 240), nested_text("(?<=", "a", ")", 240),
                                     "a+" + nested_text("(b|)", "", "", 900)})
    CHECK(small_stack_verdict(Json{{"pattern", pattern}}.dump(), R"("a")").status == Verdict::Status::valid);
}

TEST_CASE("a deep check asks whether to give up on the caller's thread") {
  const Schema schema(Json::parse(R"({"items": {"$ref": "#"}, "pattern": "\\w{60000}"})"));
  const std::string near_misses = nested_text(std::string(59'999, 'a') + ' ', "", "", 17);
  const Json value = Json::parse(nested_text("[", '"' + near_misses + '"', "]", deepest));
  std::vector<std::thread::id> asked_on;
  const Verdict verdict = schema.validate(value, [&] {
    asked_on.push_back(std::this_thread::get_id());
    return asked_on.size() == 3;
  });
  CHECK_CONTAINS(verdict.reason, "given up");
  CHECK(asked_on == std::vector(3, std::this_thread::get_id()));
}

TEST_CASE("the deepest declarations are read on a small stack") {
  const Json declared = Json::parse(nested_text(R"({"":)", "true", "}", deepest));
  CHECK(on_small_stack([&] { return Capabilities(declared).paths(); }).at(2) == "..");
  const Json schema = Json::parse(
      nested_text(R"({"properties":{"a":)", R"({"type":"string","x-mcp-header":"Deep"})", "}}", deepest / 2 - 1));
  const Json arguments = Json::parse(nested_text(R"({"a":)", R"("down")", "}", deepest / 2 - 1));
  const Headers headers = on_small_stack([&] {
    Headers added;
    internal::MirroredArguments(schema).append(arguments, added);
    return added;
  });
  CHECK(headers.at(0).value == "down");
}

}  // namespace
}  // namespace parley::test
