// What the client's tolerant decoder may pass over in a result, and what it may not.
#include "tests/support/check.hpp"

namespace parley::test {
namespace {

/// The result as JSON if it can be read, and otherwise why not.
template <class Result>
std::string tolerantly_read(std::string_view text) {
  detail::Decoder decoder([](const Violation& /*fault*/) {});
  Result result;
  if (decoder.read(Json::parse(text), result, {})) return to_json(result).dump();
  return decoder.violation().pointer + " " + decoder.violation().message;
}

TEST_CASE("a bare string in place of a block is read as text") {
  CHECK(tolerantly_read<PromptResult>(R"({"messages":[{"role":"user","content":"hi"}]})") ==
        R"({"messages":[{"role":"user","content":{"type":"text","text":"hi"}}]})");
  CHECK(tolerantly_read<SamplingMessage>(R"({"role":"user","content":"hi"})") ==
        R"({"role":"user","content":{"type":"text","text":"hi"}})");
  CHECK(tolerantly_read<ToolResult>(R"({"content":["hi"]})") ==
        R"({"content":[{"type":"text","text":"hi"}],"isError":false})");
}

TEST_CASE("a result that would lose substance is refused") {
  for (const auto& [text, fault] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"({"content":[{"type":"text","text":"a"},5]})", "/content/1 must be an object, not 5"},
           {R"({"content":[{"type":"text","text":{"n":1}}]})", "/content/0/text must be a string, not an object"},
           {R"({"content":[{"type":"image","url":"a:b"}]})", "/content/0/data is required but missing"},
           {R"({"content":[{"text":"a"}]})", "/content/0/type is required but missing"},
           {R"({"content":[{"type":"resource","resource":{"text":5}}]})",
            "/content/0/resource/text must be a string, not 5"},
           {R"({"content":{"type":"text","text":"a"}})", "/content must be an array, not an object"},
           {R"({"isError":"true"})", R"(/isError must be a boolean, not "true")"}})
    CHECK(tolerantly_read<ToolResult>(text) == fault);
  CHECK_CONTAINS(tolerantly_read<PromptResult>(R"({"messages":[{"role":"user","content":"a"},{"content":"b"}]})"),
                 "/messages/1/role is required");
  CHECK_CONTAINS(tolerantly_read<ReadResult>(R"({"contents":[{"uri":"a:b","blob":[1]}]})"), "/contents/0/blob must be");
  CHECK_CONTAINS(tolerantly_read<Completion>(R"({"values":["a",1]})"), "/values/1 must be");
  CHECK_CONTAINS(tolerantly_read<SamplingRequest>(R"({"maxTokens":1,"messages":[{"role":"user","content":"a"},5]})"),
                 "/messages/1 must be");
  CHECK_CONTAINS(tolerantly_read<Page<Tool>>(R"({"tools":["a","b"]})"), "/tools/1 must be an object");
}

TEST_CASE("what holds no substance is still passed over") {
  CHECK(tolerantly_read<ToolResult>(R"({"content":[null,{"type":"text","text":"a","annotations":5}]})") ==
        R"({"content":[{"type":"text","text":"a","annotations":5}],"isError":false})");
  CHECK(tolerantly_read<Page<Prompt>>(R"({"prompts":[5,{"name":"a"}]})") == R"({"prompts":[{"name":"a"}]})");
}

}  // namespace
}  // namespace parley::test
