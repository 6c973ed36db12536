// Which part of the tree may include which. docs/architecture.md gives the reasons.
#include <sstream>

#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {
namespace {

constexpr auto client_layers =
    std::to_array<std::string_view>({"client/base/", "client/json/", "client/schema/", "client/protocol/",
                                     "client/runtime/", "client/session/", "client/facades/"});

bool is_in(std::string_view path, std::initializer_list<std::string_view> folders) {
  return std::ranges::any_of(folders, [&](std::string_view folder) { return path.starts_with(folder); });
}

std::string_view folder_of(std::string_view path) { return path.substr(0, path.find('/', path.find('/') + 1) + 1); }

bool may_include(std::string_view file, std::string_view header) {
  if (header.starts_with("parley/")) return true;
  if (file.starts_with("include/")) return false;
  if (file.starts_with("cli/")) return header.starts_with("cli/");
  if (folder_of(file) == folder_of(header)) return true;
  if (file.starts_with("client/"))
    return std::ranges::find(client_layers, folder_of(header)) < std::ranges::find(client_layers, folder_of(file));
  if (is_in(header, {"client/base/", "client/json/", "client/runtime/"})) return true;
  if (file.starts_with("toolkit/")) return is_in(header, {"client/schema/", "toolkit/"});
  if (is_in(header, {"client/protocol/", "transports/io/"})) return true;
  if (file.starts_with("transports/oauth/")) return header.starts_with("transports/http/");
  return file.starts_with("transports/dial/") && is_in(header, {"transports/http/", "transports/oauth/"});
}

TEST_CASE("the rule refuses what goes against the layout") {
  CHECK(may_include("client/session/a.cpp", "client/runtime/b.hpp"));
  CHECK(!may_include("client/runtime/a.cpp", "client/session/b.hpp"));
  CHECK(!may_include("client/facades/a.cpp", "toolkit/hub/b.hpp"));
  CHECK(!may_include("transports/stdio/a.cpp", "client/session/b.hpp"));
  CHECK(!may_include("transports/http/a.cpp", "transports/oauth/b.hpp"));
  CHECK(!may_include("toolkit/hub/a.cpp", "client/protocol/b.hpp"));
  CHECK(!may_include("cli/a.cpp", "client/base/b.hpp"));
}

TEST_CASE("every include follows the layout") {
  constexpr std::string_view directive = "#include \"";
  std::size_t includes = 0;
  for (const std::string_view part : {"include", "client", "transports", "toolkit", "cli"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(part))) {
      if (!entry.is_regular_file()) continue;
      const std::string file = entry.path().lexically_relative(source_path("")).generic_string();
      std::istringstream text(read_file(entry.path()));
      for (std::string line; std::getline(text, line);) {
        if (!line.starts_with(directive)) continue;
        ++includes;
        INFO(file, ": ", line);
        CHECK(may_include(file, std::string_view(line).substr(directive.size())));
      }
    }
  }
  CHECK(includes > 500);
}

}  // namespace
}  // namespace parley::test
