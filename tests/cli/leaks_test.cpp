// Each kind of secret, echoed each way by server/leaky.mjs, against each output of the command.
#include "tests/cli/command.hpp"

namespace parley::test {
namespace {

/// Every secret here holds "hush" at both ends, so that half of one is noticed too.
void check_no_leak(const std::string& output, const char* what) {
  for (const std::string_view trace : {"hush", "aHVzaC", "h1c2gt", "odXNoL"}) {  // The last three are base64.
    const std::size_t at = output.find(trace);
    const std::string context = at == std::string::npos ? "" : output.substr(at - std::min<std::size_t>(at, 80), 160);
    CHECK_MESSAGE(context.empty(), std::string(what), " leaks: ", context);
  }
}

void check_every_output(const Words& server) {
  const FreshUser user;
  const TempFolder& folder = user.folder;
  const auto run = [&](Words words) {
    words.insert(words.end(), server.begin(), server.end());
    return run_parley(words);
  };
  const auto check_run = [&](Words words, const Words& files) {
    INFO(Json::array(words));
    for (const std::string& option : files) words.insert(words.end(), {"--" + option, folder / option});
    const Ended ended = run(words);
    std::string all = ended.out + ended.err;
    check_no_leak(ended.out, "stdout");
    check_no_leak(ended.err, "stderr");
    for (const std::string& option : files) {
      check_no_leak(read_file(folder / option), option.c_str());
      all += read_file(folder / option);
    }
    CHECK_CONTAINS(all, "[redacted]");
  };

  CHECK_CONTAINS(run({"call", "success"}).out, "hush");
  write_file(folder / "steps", R"([{"call": "rpc"}, {"call": "long"}, {"call": "flagged"}, {"call": "invalid"},
      {"call": "noise"}, {"call": "progress"}, {"call": "success", "expect": {"text": "other"}}, {"call": "crash"}])");
  check_run({"run", folder / "steps", "--trace", "--stderr"}, {"junit", "record"});
  check_run({"run", folder / "steps", "--json"}, {});
  for (const char* way : {"rpc", "flagged", "crash"}) {
    check_run({"call", way}, {});
    check_run({"call", way, "--json"}, {});
  }
  check_run({"check", "--revision", "2026-07-28", "--json", "--call", "long", "--call", "flagged", "--call", "invalid",
             "--call", "noise", "--call", "crash"},
            {"junit"});
  check_run({"snapshot"}, {"save"});
  CHECK(run({"diff", folder / "save", "--exact"}).code == 0);
}

}  // namespace

TEST_CASE("no output holds a secret of a program's environment or arguments") {
  const ScopedVariable inherited("INHERITED_SECRET", "hush-e-hush");
  check_every_output({"-e", "API_TOKEN=hush-a \"/&+-hush", "-e", "DATABASE_URL=postgres://me:hush-b%40-hush@db/app",
                      "--inherit-env", "--", "node", source_path("tests/cli/server/leaky.mjs"), "stdio", "--api-key",
                      "hush-c-hush", "--password=hush-d-hush", "hush-0123456789abcdefhush"});
}

TEST_CASE("no output holds a secret of a URL or a header") {
  Process server({"node", source_path("tests/cli/server/leaky.mjs"), "http"});
  std::string url = server.await("\n");
  url.pop_back();
  check_every_output({"--url", url + "/hush-0123456789abcdefhush?api_key=hush-a%2B%20-hush&tenant=hush-b-4-hush", "-H",
                      "Authorization: Bearer hush-c-hush", "-H", "X-Custom: hush-d\"/&-hush"});
  check_every_output({"--url", url.insert(url.find("127."), "me:hush-e%40-hush@")});
}

}  // namespace parley::test
