#include "cli/content_printer.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {
namespace {

TEST_CASE("an image that comes as a data URL is saved as its bytes") {
  const TempFolder folder;
  cli::ContentPrinter printer(false, (folder / "a.png").string());
  printer(ImageContent{.data = "data:image/png;base64,aGk=", .mime_type = "image/png"});
  CHECK(printer.finish({}));
  CHECK(read_file(folder / "a.png") == "hi");
}

TEST_CASE("bad binary content is reported only after the other blocks") {
  cli::ContentPrinter printer(false, "");
  printer(ImageContent{.data = "not base64!"});
  CHECK_THROWS_AS(static_cast<void>(printer.finish({})), ProtocolError);
}

}  // namespace
}  // namespace parley::test
