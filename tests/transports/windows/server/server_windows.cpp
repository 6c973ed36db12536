// A server that tells how it was started, and misbehaves on request. With the argument --sleep it only sleeps, and with
// --linger it stays after stdin ends.
#include <windows.h>

#include <filesystem>
#include <iostream>
#include <parley/testing/fake_server.hpp>

namespace {

using parley::Json;
using parley::testing::FakeRequest;

std::string utf8(const std::filesystem::path& wide) {
  const std::u8string text = wide.u8string();
  return {text.begin(), text.end()};
}

/// Starts a process that holds this one's pipes.
DWORD start_sleeper(const std::wstring& program) {
  std::wstring line = L"sleeper --sleep";
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  PROCESS_INFORMATION created{};
  ::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup, &created);
  return created.dwProcessId;
}

}  // namespace

int wmain(int argc, wchar_t** argv, wchar_t** environment) {
  const std::wstring_view mode = argc > 1 ? argv[1] : L"";
  if (mode == L"--sleep") ::Sleep(120'000);
  Json start = {{"cwd", utf8(std::filesystem::current_path())}, {"pid", ::GetCurrentProcessId()}};
  Json arguments = Json::array();
  Json variables = Json::array();
  for (int at = 1; at < argc; ++at) arguments.push_back(utf8(argv[at]));
  for (wchar_t** entry = environment; *entry != nullptr; ++entry) variables.push_back(utf8(*entry));
  start.set("arguments", arguments).set("environment", variables);

  parley::testing::FakeServer server;
  server.reply("start", start);
  server.on("echo", [](const FakeRequest& request) { request.reply({{"text", request.params()["text"]}}); });
  server.on("count", [](const FakeRequest& request) {
    for (std::int64_t number = 0; number < request.params()["to"].as_int(); ++number)
      request.notify("counted", {{"number", number}});
    request.reply({});
  });
  server.on("sleeper", [&](const FakeRequest& request) { request.reply({{"pid", start_sleeper(argv[0])}}); });
  server.on("signal", [](const FakeRequest& request) {
    ::SetEvent(reinterpret_cast<HANDLE>(request.params()["handle"].as_int()));
    request.reply({});
  });
  server.on("die", [](const FakeRequest&) {
    std::cerr << std::string(300'000, 'x') << "last words" << std::flush;
    ::TerminateProcess(::GetCurrentProcess(), 7);
  });
  const int code = server.serve_stdio();
  if (mode == L"--linger") ::Sleep(120'000);
  std::cerr << "clean";
  return code;
}
