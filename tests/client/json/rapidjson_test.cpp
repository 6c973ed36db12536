#include "parley/rapidjson.hpp"

// The host's RapidJSON, in a namespace that Parley cannot know.
#define RAPIDJSON_NAMESPACE host_json
#include <rapidjson/document.h>

#include "tests/support/check.hpp"

namespace parley::test {
namespace {

TEST_CASE("values cross to the host's RapidJSON and back unchanged") {
  for (const char* text : {"null", "true", "\"\"", "[]", "{}", "-9223372036854775808", "18446744073709551615", "0.1",
                           "1e+300", R"({"b":[1,{"":"a\u0000b"}],"a\u0000":"é"})"}) {
    const Json value = Json::parse(text);
    CHECK(from_rapidjson(to_rapidjson<host_json::Document>(value)).dump() == value.dump());
  }
}

TEST_CASE("a converted value is the host's own, and outlives its source") {
  const std::string long_text(100, 'x');
  auto document = to_rapidjson<host_json::Document>({{"text", long_text}, {"whole", 3}, {"real", 3.0}});
  document.AddMember("more", to_rapidjson<host_json::Value>(Json::array({true}), document.GetAllocator()),
                     document.GetAllocator());
  CHECK(document["text"].GetString() == long_text);
  CHECK(document["whole"].IsInt());
  CHECK(document["real"].IsDouble());
  CHECK(document["more"][0].GetBool());

  host_json::CrtAllocator heap;
  using HeapValue = host_json::GenericValue<host_json::UTF8<>, host_json::CrtAllocator>;
  const Json back = from_rapidjson(to_rapidjson<HeapValue>({{"text", long_text}}, heap));
  CHECK(back["text"] == long_text);
}

TEST_CASE("a host value that is nested too deeply is refused") {
  host_json::Document document;
  document.Parse((std::string(513, '[') + std::string(513, ']')).c_str());
  CHECK_CONTAINS(thrown<UsageError>([&] { return from_rapidjson(document); }).what(), "too deeply");
  CHECK(from_rapidjson(document[0]).size() == 1);
}

}  // namespace
}  // namespace parley::test
