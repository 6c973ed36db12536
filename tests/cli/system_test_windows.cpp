// What the command must do differently on Windows.
#include <windows.h>
// This needs windows.h first.
#include <sddl.h>

#include <array>
#include <fstream>
#include <future>

#include "parley/files.hpp"
#include "tests/cli/command.hpp"

namespace parley::test {
namespace {

TEST_CASE("arguments, variables and the names of files are Unicode") {
  const TempFolder folder;
  CHECK(run_against_server({"call", "echo", "zip=é世😀 \"*\""}).out == "{\"zip\":\"é世😀 \\\"*\\\"\"}\n");
  CHECK(run_against_server({"read", "note://today", "-o", folder / "é世"}).code == 0);
  CHECK(read_file(folder.path() / u8"é世") == "Dry\r\nand bright");
  REQUIRE(::SetEnvironmentVariableW(L"NOTE", L"é世"));
  const Ended echoed =
      run_parley({"info", "--stderr", "-e", "NOTE", "--", "node", "-e", "console.error(process.env.NOTE)"});
  CHECK_CONTAINS(echoed.err, "é世");
}

TEST_CASE("stdin and stdout carry bytes as they are") {
  CHECK(run_against_server({"read", "note://today", "-o", "-"}).out == "Dry\r\nand bright");
  const Ended shell =
      run_parley({"shell", "--", program_path("cli-test-server")}, "call echo count=1\r\ncall echo count=2");
  CHECK(shell.out == "{\"count\":1}\n{\"count\":2}\n");
}

TEST_CASE("the token file is in the user's local folder, for its owner alone") {
  const TempFolder folder;
  const ScopedVariable local("LOCALAPPDATA", folder.path().string());
  file_token_store()->save({"i", "r"}, {.access_token = "a"});
  std::array<char, 4096> permissions{};
  DWORD size = 0;
  REQUIRE(::GetFileSecurityW((folder / "parley/tokens.json").c_str(), DACL_SECURITY_INFORMATION, permissions.data(),
                             permissions.size(), &size));
  char* text = nullptr;
  REQUIRE(::ConvertSecurityDescriptorToStringSecurityDescriptorA(permissions.data(), SDDL_REVISION_1,
                                                                 DACL_SECURITY_INFORMATION, &text, nullptr));
  INFO(std::string(text));
  for (const char* group : {";WD)", ";BU)", ";AU)"}) CHECK(!contains(text, group));
  ::LocalFree(text);
}

TEST_CASE("a file is replaced once its reader has closed it") {
  const TempFolder folder;
  write_file(folder / "file", "old");
  std::ifstream reader(folder.path() / "file");
  auto replacing = std::async(std::launch::async, [&] { replace_file(folder / "file", "new"); });
  CHECK(replacing.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
  reader.close();
  replacing.get();
  CHECK(read_file(folder / "file") == "new");
}

/// Calls a server whose certificate comes from a private authority.
Ended call_on_tls(bool trusting) {
  const TempFolder folder;
  write_file(folder / "empty.cnf", "");
  const auto make = [&](const std::string& name, Words more) {
    more.insert(more.begin(),
                {"openssl", "req", "-config", folder / "empty.cnf", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                 "/CN=" + name, "-keyout", folder / (name + ".key"), "-out", folder / (name + ".pem")});
    REQUIRE(Process(more).succeeds());
  };
  make("ca", {"-addext", "basicConstraints=critical,CA:TRUE"});
  make("server", {"-CA", folder / "ca.pem", "-CAkey", folder / "ca.key", "-addext", "subjectAltName=DNS:localhost"});
  Process server({"node", source_path("tests/cli/server/locked.mjs"), folder / "server.pem", folder / "server.key"});
  std::string url = server.await("\n");
  url.pop_back();
  const Words call{"call", "whoami", "--url", url, "-H", "Authorization: Bearer open-sesame-0123456789"};
  const ScopedVariable trust("SSL_CERT_FILE", trusting ? std::string(folder / "ca.pem") : "");
  return run_parley(call);
}

// Wine 8's Schannel accepts any certificate, and refuses any file of authorities.
TEST_CASE("a server on TLS is trusted through a private authority, and not without it" *
          doctest::skip(::GetProcAddress(::GetModuleHandleW(L"ntdll"), "wine_get_version") != nullptr)) {
  CHECK(call_on_tls(false).code == 4);
  CHECK_CONTAINS(call_on_tls(true).out, "you hold");
}

}  // namespace
}  // namespace parley::test
