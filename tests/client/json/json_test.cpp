#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <thread>

#include "client/base/utf8.hpp"
#include "client/json/parse.hpp"
#include "client/json/storage.hpp"
#include "tests/support/check.hpp"

namespace parley::test {
namespace {

template <class T>
concept BracesMakeAValue = requires(T value) {
  Json{{"tags", {value}}};
};
static_assert(!BracesMakeAValue<const char*> && !BracesMakeAValue<int> && !BracesMakeAValue<Json>);
static_assert(!std::is_constructible_v<Json, char> && !std::is_constructible_v<Json, int*>);

Json random_json(std::mt19937_64& random, int depth) {
  const auto text = [&] {
    const std::vector<std::string> pieces{"a",  "\"", "\\",      "\n",           "\x01", "é",
                                          "世", "😀",  "\\ud83d", "plain words ", {'\0'}};
    std::string result;
    for (auto count = random() % 12; count > 0; --count) result += pieces[random() % pieces.size()];
    return result;
  };
  switch (random() % (depth > 0 ? 8 : 6)) {
    case 0:
      return nullptr;
    case 1:
      return random() % 2 == 0;
    case 2:
      return static_cast<std::int64_t>(random());
    case 3:
      return random();
    case 4: {
      const auto real = std::bit_cast<double>(random());
      return std::isfinite(real) ? real : 0.5;
    }
    case 5:
      return text();
    default:
      Json container = random() % 2 == 0 ? Json() : Json::array();
      for (auto count = random() % 24; count > 0; --count) {
        if (container.is_array()) {
          container.push_back(random_json(random, depth - 1));
        } else {
          container.set(text(), random_json(random, depth - 1));
        }
      }
      return container;
  }
}

TEST_CASE("braces make objects and Json::array makes arrays") {
  CHECK(Json{}.dump() == "{}");
  CHECK(Json{{"a", "b"}}.dump() == R"({"a":"b"})");
  CHECK(Json{{"a", {}}, {"b", nullptr}, {"c", {{"d", 1.5}}}}.dump() == R"({"a":{},"b":null,"c":{"d":1.5}})");
  CHECK(Json{{"tags", Json::array({"x"})}}.dump() == R"({"tags":["x"]})");
  CHECK(Json::array({1, true, {{"k", 2}}, {}}).dump() == R"([1,true,{"k":2},{}])");
  CHECK(Json::array(std::vector<std::string>{"a", "b"}).dump() == R"(["a","b"])");
}

TEST_CASE("random values survive writing and reading") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 400; ++round) {
    const Json value = random_json(random, 2);
    const std::string text = value.dump();
    REQUIRE(Json::parse(text) == value);
    REQUIRE(Json::parse(value.dump({.indent = 2})).dump() == text);
  }
}

TEST_CASE("escapes are read wherever they fall, however far the text has shrunk") {
  const std::array<std::pair<std::string_view, std::string_view>, 6> escapes{{{R"(\n)", "\n"},
                                                                              {R"(\\)", "\\"},
                                                                              {R"(\")", "\""},
                                                                              {R"(\u0000)", {"\0", 1}},
                                                                              {R"(\ud83d\ude00)", "😀"},
                                                                              {"é", "é"}}};
  std::mt19937_64 random(2);
  for (int round = 0; round < 300; ++round) {
    std::string written;
    std::string meant;
    for (std::size_t left = random() % 120; left != 0; --left) {
      const std::string plain(random() % 2 == 0 ? 0 : random() % 140, static_cast<char>('a' + left % 26));
      const auto& [escape, meaning] = escapes.at(random() % escapes.size());
      written.append(plain).append(escape);
      meant.append(plain).append(meaning);
    }
    const Json parsed = Json::parse("[\"" + written + R"(","next"])");
    REQUIRE(parsed == Json::array({meant, "next"}));
    REQUIRE(Json::parse(parsed.dump()) == parsed);
  }
}

TEST_CASE("a document whose nodes outgrow the room behind its text") {
  std::string text = "[";
  for (int item = 0; item < 40'000; ++item) text += "[[0]],";
  text.back() = ']';
  CHECK(Json::parse(text).dump() == text);
}

TEST_CASE("numbers keep their exact value and kind") {
  for (const char* text : {"9007199254740993", "-9223372036854775808", "18446744073709551615", "30", "30.0", "-0.0",
                           "0.1", "5e-324", "1.7976931348623157e+308"})
    CHECK(Json::parse(text).dump() == text);
  CHECK(Json::parse("30.0") == 30);
  CHECK(Json::parse("30.0").as_int() == 30);
  CHECK(Json(9007199254740993) != Json(9007199254740992.0));
  CHECK_THROWS_AS(static_cast<void>(Json(1.5).as_int()), ValidationError);
  CHECK(Json(std::nan("")).dump() == "null");
}

TEST_CASE("a number that no double holds keeps its digits") {
  for (const std::string& text : std::vector<std::string>{
           "123456789012345678901234567890", "18446744073709551616", "-9223372036854775809", "9007199254740993.0",
           "1.00000000000000000001", "0.1234567890123456789012", "1e999", "-9E+308", "1e-999", std::string(400, '7')}) {
    const Json part = Json::parse(R"(["\n",)" + text + R"(,"\u00e9"])")[1];
    CHECK(Json{{"n", part}}.dump() == R"({"n":)" + text + "}");
    CHECK(internal::parse_first(std::string(text), {}).value.digits() == text);
    CHECK((!part.fits_int() && !part.fits_uint()));
  }
  CHECK(Json::parse("1200.000000000000000000").as_int() == 1200);
  CHECK(Json::parse("0.000000000000000000").as_int() == 0);
  CHECK(Json::parse("1e18").as_int() == 1'000'000'000'000'000'000);
  CHECK(Json::parse("0.10000000000000001") == 0.1);
  CHECK(Json::parse("100000000000000000001") != Json::parse("100000000000000000002"));
  CHECK(Json::parse("-0.001e999").as_double() == -std::numeric_limits<double>::infinity());
  CHECK(Json::parse("1000e-999").as_double() == 0);
  for (const char* bad : {"-", "01", "1.", "1.e1", "1e", "1e+", "+1", ".5", "Infinity"})
    CHECK_THROWS_AS(Json::parse(bad), ParseError);
}

TEST_CASE("a repeated key can be refused") {
  const auto error = thrown<ParseError>(
      [] { return Json::parse("[{\"a\": 1, \"b\": {},\n  \"\\u0061\": 2}]", {.unique_keys = true}); });
  CHECK_CONTAINS(error.what(), R"(key "a" is given twice)");
  CHECK(error.line() == 2);
  CHECK(error.column() == 3);
  CHECK(Json::parse(R"({"a":{"a":1}})", {.unique_keys = true})["a"]["a"] == 1);
}

TEST_CASE("erasing and setting in any order agrees with a plain list") {
  std::mt19937_64 random(3);
  for (const std::size_t width : {5U, 40U, 700U}) {
    Json object;
    std::vector<std::string> keys;
    for (std::size_t round = 0; round < width * 4; ++round) {
      if (round < width || keys.empty() || random() % 3 == 0) {
        keys.push_back(std::to_string(round));
        object.set(keys.back(), keys.back());
      } else {
        const auto gone = keys.begin() + static_cast<std::ptrdiff_t>(random() % keys.size());
        REQUIRE(!object.erase(*gone).contains(*gone));
        keys.erase(gone);
      }
      if (round % (width / 30 + 1) != 0) continue;
      REQUIRE(std::ranges::equal(object.members(), keys, {}, &Json::Member::key));
      REQUIRE(std::ranges::all_of(keys, [&](const std::string& key) { return object[key].string_or({}) == key; }));
    }
  }
}

TEST_CASE("erasing from an object that nothing shares does not copy it") {
  Json object;
  for (int key = 0; key < 100; ++key) object.set(std::to_string(key), key);
  const Json* middle = object.find("50");
  CHECK(object.erase("0").erase("99").erase("10").erase("90").find("50") == middle);
}

TEST_CASE("retained memory includes what the parts keep alive, once") {
  const Json document = Json::parse(R"({"small":"a","large":")" + std::string(1'000'000, 'x') + "\"}");
  const Json built = {{"parts", Json::array({document["small"], document["large"]})}};
  CHECK(internal::retained_bytes(built) > 1'000'000);
  CHECK(internal::retained_bytes(built) < 1'500'000);
  std::string roomy = "[1]";
  roomy.reserve(50'000);
  CHECK(internal::retained_bytes(internal::parse_first(std::move(roomy), {}).value) > 50'000);
}

TEST_CASE("a change to one copy leaves the others alone") {
  const Json parsed = Json::parse(R"({"list":[1],"name":"a"})");
  Json copy = parsed;
  Json list = copy["list"];
  copy.set("list", list.push_back(2)).erase("name").set("self", copy);
  CHECK(parsed.dump() == R"({"list":[1],"name":"a"})");
  CHECK(copy["list"].dump() == "[1,2]");
  CHECK(copy["self"]["list"].size() >= 1);
  list.push_back(list);
  CHECK(list.dump() == "[1,2,[1,2]]");
}

TEST_CASE("a part outlives its document and its temporaries") {
  const Json part = Json::parse(R"({"a":{"b":["a string that is long enough"]}})")["a"]["b"];
  CHECK(part[0] == "a string that is long enough");
  std::string keys;
  for (const auto& [key, value] : Json::parse(R"({"x":1,"y":2})").members()) keys += key;
  CHECK(keys == "xy");
  CHECK(part["absent"][3]["deeper"].is_null());
}

TEST_CASE("threads share one value") {
  const Json shared = Json::parse(R"({"rows":[{"id":1},{"id":2}]})");
  std::atomic<std::int64_t> sum = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads)
    thread = std::jthread([&] {
      for (int round = 0; round < 1000; ++round) sum += Json(shared["rows"]).push_back(0)[1]["id"].as_int();
    });
  threads.clear();
  CHECK(sum == 8000);
}

TEST_CASE("wide objects find every key, and the last of a repeated key wins") {
  Json built;
  for (int key = 0; key < 5000; ++key) built.set(std::to_string(key % 3000), key);
  std::string text = built.dump();
  const Json parsed = Json::parse(text.insert(1, R"("7":"overridden",)"));
  CHECK(parsed.size() == 3000);
  CHECK(parsed == built);
  CHECK(parsed["7"] == 3007);
  CHECK(!parsed.contains("3000"));
  CHECK(Json::parse(R"({"a":1,"a":2})").dump() == R"({"a":2})");
}

TEST_CASE("a syntax error gives its line and column") {
  const auto error = thrown<ParseError>([] { return Json::parse("{\n  \"é\": tru\n}"); });
  CHECK(error.line() == 2);
  CHECK(error.column() == 11);
  for (const std::string& text : {std::string("{} x"), std::string("{}\0x", 4), std::string("\"\xFF\""), std::string(),
                                  std::string("NaN"), std::string("[1,]"), std::string(100000, '[')})
    CHECK_THROWS_AS(Json::parse(text), ParseError);
  CHECK(Json::parse("\xEF\xBB\xBF// note\r\n{\"a\": [1,], /* b */} // end", {.relaxed = true}).dump() ==
        R"({"a":[1]})");
}

TEST_CASE("nesting is allowed up to the limit") {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  CHECK(Json::parse(nested(512)).dump() == nested(512));
  CHECK_THROWS_AS(Json::parse(nested(513)), ParseError);
}

TEST_CASE("broken text is read as U+FFFD") {
  const auto read = [](std::string text) { return internal::parse_first(std::move(text), {}); };
  CHECK(read(R"("a\ud83db")").value == "a\uFFFDb");
  CHECK(read(R"("\ude00\ud83d\ude00\ud83d")").value == "\uFFFD😀\uFFFD");
  CHECK(!read(R"("\\ud83d \uD83D\uDE00")").lone_surrogate);
  CHECK(read("\"a\xF0\x9F\x98\"").value == "a\uFFFD");
  CHECK(read("\"\xED\xA0\x80\xC0\xAF\"").invalid_utf8);
  CHECK(Json("a\xFF").dump() == "\"a\uFFFD\"");
  for (std::size_t length = 0; length < 140; ++length)
    REQUIRE(internal::valid_utf8_length(std::string(length, 'a') + "世\xE4\xB8" + std::string(70, 'b')) == length + 3);
}

TEST_CASE("escapes are read and written at every position") {
  const std::vector<std::pair<std::string, std::string>> escapes{
      {"\\n", "\n"}, {"\\\"", "\""}, {"\\u0001", "\x01"}, {"\\u00e9", "é"}, {"\\uD83D\\ude00", "😀"}, {"\\/", "/"}};
  for (const auto& [written, meant] : escapes) {
    for (std::size_t gap = 0; gap < 40; ++gap) {
      std::string json = "\"";
      std::string text;
      for (int count = 0; count < 20; ++count) {
        json += std::string(gap, 'a') + written;
        text += std::string(gap, 'a') + meant;
      }
      REQUIRE(Json::parse(json + '"') == text);
      REQUIRE(Json::parse(Json(text).dump()) == text);
    }
  }
  for (const char* bad : {R"("\x")", R"("\u12")", R"("\u12g4")", "\"a\nb\"", R"("open)", R"("\)"})
    CHECK_THROWS_AS(Json::parse(bad), ParseError);
  CHECK_THROWS_AS(Json::parse("[1,2,3]", {.max_values = 3}), ParseError);
  CHECK_THROWS_AS(Json::parse(R"({"a":1})", {.max_values = 2}), ParseError);
}

TEST_CASE("text in a brace literal outlives its object, and can be replaced") {
  Json object = {{"a", "first"}, {"a", "second"}, {"b", ""}, {"c", std::string_view("third")}};
  const Json part = Json{{"k", "kept"}}["k"];
  object.set("c", 1).set("d", object["a"]);
  CHECK(object.dump() == R"({"a":"second","b":"","c":1,"d":"second"})");
  CHECK(part == "kept");
}

TEST_CASE("keys can be sorted") {
  CHECK(Json{{"b", Json::array()}, {"a", {{"d", 1}, {"c", {}}}}}.dump({.indent = 1, .sort_keys = true}) ==
        "{\n \"a\": {\n  \"c\": {},\n  \"d\": 1\n },\n \"b\": []\n}");
}

TEST_CASE("a large message that arrives in pieces is moved only a few times") {
  constexpr std::size_t piece = 65536;
  std::string message;
  int moves = 0;
  for (std::size_t size = piece; size <= 1024 * piece; size += piece) {
    const std::size_t before = message.capacity();
    internal::make_room(message, size);
    if (message.capacity() != before) ++moves;
  }
  CHECK(message.capacity() >= 1024 * piece);
  CHECK(moves <= 12);
}

}  // namespace
}  // namespace parley::test
