// The required cases of the JSON Schema Test Suite.
#include "parley/schema.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {
namespace {

/// The suite's other documents, under the URIs at which its cases expect them. Nothing is served or fetched.
Json suite_documents() {
  const auto folder = data_path("json-schema-suite/remotes");
  Json documents;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder))
    if (file.is_regular_file())
      documents.set("http://localhost:1234/" + file.path().lexically_relative(folder).generic_string(),
                    Json::parse(read_file(file.path())));
  return documents;
}

std::size_t run_suite(const std::string& folder, Dialect dialect) {
  const SchemaOptions options{.dialect = dialect, .documents = suite_documents()};
  std::size_t passed = 0;
  for (const auto& file : std::filesystem::directory_iterator(data_path("json-schema-suite/" + folder))) {
    for (const Json& group : Json::parse(read_file(file.path()))) {
      const Schema schema(group["schema"], options);
      INFO(file.path().filename().string(), ": ", group["description"]);
      CHECK(schema.problems().empty());
      for (const Json& example : group["tests"]) {
        const Verdict verdict = schema.validate(example["data"]);
        const auto wanted = example["valid"].as_bool() ? Verdict::Status::valid : Verdict::Status::invalid;
        INFO(example["description"], " ", verdict.reason);
        CHECK(verdict.status == wanted);
        passed += verdict.status == wanted ? 1 : 0;
      }
    }
  }
  return passed;
}

TEST_CASE("every required case for 2020-12 passes" * doctest::skip(!has_test_data())) {
  CHECK(run_suite("draft2020-12", Dialect::draft_2020_12) == 1299);
}

TEST_CASE("every required case for draft-07 passes" * doctest::skip(!has_test_data())) {
  CHECK(run_suite("draft7", Dialect::draft_07) == 927);
}

}  // namespace
}  // namespace parley::test
