#include "transports/stdio/command_line.hpp"

#include "tests/support/check.hpp"

namespace parley::test {
namespace {

using WrittenWords = std::initializer_list<std::pair<std::string, std::string>>;

TEST_CASE("an argument of a Windows program is quoted as the C runtime reads it") {
  for (const auto& [argument, written] : WrittenWords{{"plain", "plain"},
                                                      {"", R"("")"},
                                                      {"a b", R"("a b")"},
                                                      {"a\tb", "\"a\tb\""},
                                                      {"*.txt", R"("*.txt")"},
                                                      {R"(q"x)", R"("q\"x")"},
                                                      {R"(a\\b\)", R"(a\\b\)"},
                                                      {R"(a\ b\)", R"("a\ b\\")"},
                                                      {R"(a\\"b)", R"("a\\\\\"b")"},
                                                      {"%PATH%&é", "%PATH%&é"}})
    CHECK(internal::program_command_line(R"(C:\a b\x.exe)", {argument}) == R"("C:\a b\x.exe" )" + written);
}

TEST_CASE("an argument of a batch file is quoted unless cmd.exe has no use for any of it") {
  for (const auto& [argument, written] : WrittenWords{{"@scope/name@1.2", "@scope/name@1.2"},
                                                      {"", R"("")"},
                                                      {"a&b", R"("a&b")"},
                                                      {"(a)|<b>^!c!", R"-("(a)|<b>^!c!")-"},
                                                      {"a=b,c;d", R"("a=b,c;d")"},
                                                      {R"(C:\a b\)", R"("C:\a b\\")"}})
    CHECK(internal::batch_command_line(R"(C:\a&b\x.cmd)", {"-y", argument}) ==
          R"(cmd.exe /d /e:on /v:off /s /c ""C:\a&b\x.cmd" -y )" + written + '"');
}

TEST_CASE("what cmd.exe would change or run is refused, and not repeated") {
  for (const std::string text : {"secret\"&b", "%secret%", "secret\nb", "secret\rb", "secret\x1A"}) {
    const auto error = thrown<std::invalid_argument>([&] {
      return internal::batch_command_line("x.cmd", {"a", text});
    });
    CHECK_CONTAINS(error.what(), "argument 2");
    CHECK_FALSE(contains(error.what(), "secret"));
    CHECK_THROWS_AS(internal::batch_command_line(text, {}), std::invalid_argument);
  }
}

}  // namespace
}  // namespace parley::test
