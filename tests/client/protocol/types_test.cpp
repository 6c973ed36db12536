#include <map>
#include <random>

#include "tests/support/check.hpp"

namespace parley::test {
namespace {

std::string as_text(const Bytes& bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

TEST_CASE("every kind of content is typed, and the unknown is kept") {
  const Json json = Json::parse(R"({"content":[
      {"type":"text","text":"a","annotations":{"audience":["robot"],"priority":0.5,"new":1},"_meta":{"k":1}},
      {"type":"image","data":"aGk=","mimeType":"image/png"}, {"type":"audio","data":"aG8","mimeType":"audio/wav"},
      {"type":"resource_link","uri":"a:b","name":"n","icons":[{"src":"data:,","theme":"sepia"}],"size":9007199254740993},
      {"type":"resource","resource":{"uri":"a:b","blob":"AP8="}}, {"type":"hologram","depth":3}, {"type":"text","text":"b"}],
      "isError":true,"later":{"x":[]}})");
  const auto result = from_json<ToolResult>(json);
  CHECK(result.text() == "a\nb");
  CHECK(std::get<TextContent>(result.content[0]).annotations->priority == 0.5);
  CHECK(as_text(std::get<ImageContent>(result.content[1]).bytes()) == "hi");
  CHECK(as_text(std::get<AudioContent>(result.content[2]).bytes()) == "ho");
  CHECK(as_text(ImageContent{.data = "data:image/png;base64,aGk="}.bytes()) == "hi");
  CHECK(std::get<ResourceLink>(result.content[3]).icons.at(0).theme == "sepia");
  CHECK(std::get<EmbeddedResource>(result.content[4]).resource.bytes() == Bytes{std::byte{0}, std::byte{255}});
  CHECK(std::get<UnknownContent>(result.content[5]).extra["depth"] == 3);
  CHECK(result.extra.contains("later"));
  CHECK(to_json(result) == json);
}

TEST_CASE("base64 round-trips, with line breaks too, and refuses the rest") {
  std::mt19937 random(2);
  for (std::size_t size = 0; size < 200; ++size) {
    std::string bytes(size, 0);
    for (char& byte : bytes) byte = static_cast<char>(random());
    std::string text = encode_base64(bytes);
    REQUIRE(as_text(decode_base64(text)) == bytes);
    REQUIRE(as_text(decode_base64(text.insert(random() % (text.size() + 1), "\r\n"))) == bytes);
  }
  CHECK(encode_base64("foob") == "Zm9vYg==");
  for (const char* bad : {"Zm9v*g==", "Zm9vY", "Zg==Zg==", "data:image/png;base64,Zg=="})
    CHECK_THROWS_AS(decode_base64(bad), ValidationError);
}

TEST_CASE("URI templates expand at all four levels") {
  const Json variables = Json::parse(R"({"word":"tea","text":"a b!","path":"/x/y%20z","none":"","n":42,"greek":"αβγ",
      "list":["a","b c"],"map":{"k":";","e":""},"empty":[],"absent":null})");
  const std::map<std::string, std::string> cases{{"{word}", "tea"},
                                                 {"{text}", "a%20b%21"},
                                                 {"{+text}", "a%20b!"},
                                                 {"{path}", "%2Fx%2Fy%2520z"},
                                                 {"{+path}/é", "/x/y%20z/%C3%A9"},
                                                 {"{#path,n}", "#/x/y%20z,42"},
                                                 {"X{.word,none}", "X.tea."},
                                                 {"{/word,absent,n}", "/tea/42"},
                                                 {"{;n,none}", ";n=42;none"},
                                                 {"{?n,none,missing}", "?n=42&none="},
                                                 {"?a{&n}", "?a&n=42"},
                                                 {"{word:2}", "te"},
                                                 {"{word:30}", "tea"},
                                                 {"{greek:1}", "%CE%B1"},
                                                 {"{list}", "a,b%20c"},
                                                 {"{/list*}", "/a/b%20c"},
                                                 {"{?list}", "?list=a,b%20c"},
                                                 {"{?list*}", "?list=a&list=b%20c"},
                                                 {"{map}", "k,%3B,e,"},
                                                 {"{map*}", "k=%3B,e="},
                                                 {"{;map*}", ";k=%3B;e"},
                                                 {"{?map*}", "?k=%3B&e="},
                                                 {"{+map*}", "k=;,e="},
                                                 {"a{?empty,absent}", "a"},
                                                 {"", ""}};
  for (const auto& [text, expected] : cases) CHECK(expand_uri_template(text, variables) == expected);
  for (const char* bad : {"{word", "word}", "{}", "{a b}", "{word:0}", "{word:}", "{word:10000}", "{word*x}",
                          "{list:1}", "{=word}", "{a,}"})
    CHECK_THROWS_AS(expand_uri_template(bad, variables), UsageError);
}

TEST_CASE("errors carry their details into JSON") {
  const ConnectionError error("it died",
                              {.exit_code = 3, .stderr_tail = "boom\n", .retry_after = std::chrono::seconds(5)});
  CHECK(std::string(error.what()) == "it died");
  CHECK(error.to_json()["stderr"] == "boom\n");
  CHECK(error.to_json()["kind"] == "connection");
  CHECK(error.to_json()["exitCode"] == 3);
  CHECK(error.with(Delivery::not_sent).to_json()["delivery"] == "not_sent");
  CHECK(error.with(Delivery::not_sent).facts().retry_after == std::chrono::seconds(5));
}

}  // namespace
}  // namespace parley::test
