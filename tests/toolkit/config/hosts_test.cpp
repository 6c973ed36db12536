#include "tests/toolkit/config/site.hpp"

namespace parley::test {
namespace {

using namespace std::chrono_literals;
using Variables = std::map<std::string, std::string>;

TEST_CASE("the workspace of a user-wide file is the working project, and never the home folder") {
  Site site;
  const std::string text = file_with(R"("command": "x", "args": ["${workspaceFolder}"])");
  const Words user_files{".cursor/mcp.json",
                         ".config/Code/User/mcp.json",
                         ".claude.json",
                         ".mcp.json",
                         "mcp.json",
                         ".gemini/settings.json",
                         "Library/Application Support/Claude/claude_desktop_config.json"};
  for (const std::string& path : user_files) {
    INFO(path);
    CHECK(site.read(path, text).arguments == Words{site.project.string()});
  }
  CHECK(site.read("other/.cursor/mcp.json", text).arguments == Words{(site.home / "other").string()});
  CHECK(site.read(".trees/a/.mcp.json", text).arguments == Words{(site.home / ".trees" / "a").string()});
  CHECK(site.read(".config/opencode/opencode.json", file_with(R"("command": "x")")).spawn.cwd == "");
  for (const auto& folder : {site.home, site.home.root_path()}) {
    std::filesystem::current_path(folder);
    for (const std::string& path : user_files) CHECK_CONTAINS(site.read(path, text).error, "no project here");
  }
  site.options.workspace_folder = site.home.string();
  CHECK(site.read(".cursor/mcp.json", text).arguments == Words{site.home.string()});
}

TEST_CASE("an argument takes the entry's own variable before the host's") {
  const Site site;
  const auto arguments = [&](const std::string& words) {
    return site.read("a.json", file_with(R"("command": "npx", "env": {"AUTH": "x"}, "args": )" + words)).arguments;
  };
  CHECK(arguments(R"(["Authorization:${AUTH}", "${env:AUTH}"])") == Words{"Authorization:x", "the host's"});
  // It expands these itself, so the token stays off its command line.
  CHECK(arguments(R"(["mcp-remote", "--header", "A:${AUTH} ${REGION}"])").back() == "A:${AUTH} eu-west");
}

TEST_CASE("each host's variables are expanded, and another's are never sent as a credential") {
  const Site site;
  site.write("project/key.txt", "from-a-file\n");
  const auto header = [&](const std::string& path, const std::string& value) {
    const ServerConfig server = site.read(path, file_with(R"("url": "u", "headers": {"A": ")" + value + "\"}"));
    return server.error.empty() ? server.dial.headers.at(0).value : server.error;
  };
  CHECK(header(".gemini/settings.json", "$TOKEN/${REGION} $1 pa$sword $") == "t0ken-value/eu-west $1 pa$sword $");
  CHECK_CONTAINS(header(".gemini/settings.json", "Bearer $NOPE"), R"("$NOPE" is not set)");
  CHECK(header("project/opencode.json", "{env:TOKEN} {file:key.txt}") == "t0ken-value from-a-file");
  CHECK_CONTAINS(header("project/opencode.json", "{env:NOPE}"), R"("{env:NOPE}" is not set)");
  CHECK_CONTAINS(header("project/opencode.json", "${TOKEN}"), "write {env:NAME}");
  CHECK_CONTAINS(header(".cursor/mcp.json", "Bearer $TOKEN"), "write ${NAME}");
  CHECK_CONTAINS(header(".config/zed/settings.json", "${TOKEN}"), "Zed would send as it stands");
  CHECK(header(".cursor/mcp.json", "pa$TOKEN") == "pa$TOKEN");
  for (const std::string value : {"Bearer $TOKEN", "Bearer {env:TOKEN}", "Bearer ${env:TOKEN}"})
    CHECK(header("unknown.json", value) == "Bearer t0ken-value");
}

TEST_CASE("a timeout is in its host's unit") {
  const Site site;
  const auto timeouts = [&](const std::string& path, const std::string& timeout,
                            const std::string& root = R"("a": 1)") {
    const ServerConfig server = site.read(path, file_with(R"("command": "x", "timeout": )" + timeout, root));
    CHECK(server.error == "");
    const ClientOptions options = server.with_timeouts({.timeout = 9s, .idle_timeout = 8s, .connect_timeout = 7s});
    return std::vector{options.timeout, options.idle_timeout, options.connect_timeout};
  };
  using Times = std::vector<Duration>;
  CHECK(timeouts(".gemini/settings.json", "2000") == Times{2s, 2s, 2s});
  CHECK(timeouts("project/.mcp.json", "2000") == Times{2s, 2s, 7s});
  CHECK(timeouts("project/.mcp.json", "60") == Times{9s, 8s, 7s});
  CHECK(timeouts("project/.zed/settings.json", "2") == Times{2s, 2s, 7s});
  CHECK(timeouts("project/.zed/settings.json", "null", R"("context_server_timeout": 3)") == Times{3s, 3s, 7s});
  CHECK(timeouts("cline_mcp_settings.json", "1e30").front() == std::chrono::days(365));
  CHECK(timeouts("project/opencode.json", "2000") == Times{9s, 2s, 2s});
  CHECK(timeouts("project/opencode.json", R"({"startup": 1000, "execution": 20000})") == Times{20s, 20s, 1s});
  CHECK(timeouts("unknown.json", "60") == Times{9s, 8s, 7s});
  CHECK(timeouts("unknown.json", R"(60, "trust": true)") == Times{9s, 8s, 7s});
  CHECK(timeouts("unknown.json", R"(2000, "trust": true)") == Times{2s, 2s, 2s});
  CHECK_CONTAINS(site.read(".gemini/settings.json", file_with(R"("url": "u", "timeout": "5s")")).error, "a positive");
}

TEST_CASE("a callback port makes its host's redirect URI, and an entry can name its issuer") {
  const Site site;
  const std::string text =
      file_with(R"("url": "u", "oauth": {"clientId": "id", "callbackPort": 81, "issuer": "https://login.test"})");
  CHECK(site.read("project/.mcp.json", text).redirect_uri == "http://localhost:81/callback");
  CHECK(site.read("unknown.json", text).redirect_uri == "http://localhost:81/callback");
  CHECK(site.read("project/opencode.json", text).redirect_uri == "http://127.0.0.1:81/mcp/oauth/callback");
  CHECK(site.read("unknown.json", text).dial.oauth.value_or(OAuthOptions()).client.issuer == "https://login.test");
  CHECK(site.read(".gemini/settings.json", file_with(R"("url": "u", "oauth": {"redirectUri": "http://localhost:7/a"})"))
            .redirect_uri == "http://localhost:7/a");
}

TEST_CASE("Codex's TOML is read in the file's order, with no expansion") {
  const Site site;
  const std::string path = site.write(".codex/config.toml", R"(model = "m" # It's 1.2.3.4.5.6.7.8.9.0.1.2.3.4.5.6.7.8
notes = """a "quote .................. """
mcp_oauth_callback_port = 4321
[mcp_servers.program]
command = "sh"
args = ["-c", 'echo ${HOME}']
env_vars = ["REGION", { name = "TOKEN" }, "NOPE"]
env.A = "1"
startup_timeout_sec = 1.5
tool_timeout_sec = 90
disabled_tools = ["echo"]
[mcp_servers."a remote"]
url = "https://a.test"
bearer_token_env_var = "TOKEN"
http_headers = { X-A = "1" }
env_http_headers = { X-B = "REGION", X-C = "NOPE" }
[mcp_servers.login]
url = "https://a.test"
scopes = ["read"]
[mcp_servers.unset]
url = "https://a.test"
bearer_token_env_var = "NOPE"
)");
  const std::vector<ServerConfig> servers = load_config(path, site.options).servers;
  REQUIRE(servers.size() == 4);
  CHECK(servers[0].arguments == Words{"-c", "echo ${HOME}"});
  CHECK(servers[0].spawn.env == Variables{{"A", "1"}, {"REGION", "eu-west"}, {"TOKEN", "t0ken-value"}});
  CHECK(servers[0].connect_timeout == 1500ms);
  CHECK(servers[0].timeout == 90s);
  CHECK(!servers[0].tools.allows("echo"));
  CHECK(servers[1].dial.headers == Headers{{"X-A", "1"}, {"X-B", "eu-west"}, {"Authorization", "Bearer t0ken-value"}});
  CHECK(servers[2].dial.oauth.value_or(OAuthOptions()).scopes == Words{"read"});
  CHECK(servers[2].redirect_uri == "http://127.0.0.1:4321/callback");
  CHECK_CONTAINS(servers[3].error, "is not set");

  const auto refusal = [](const std::string& text) {
    return thrown<UsageError>([&] { return parse_config(text, {.host = ConfigHost::codex}); });
  };
  CHECK(refusal("[mcp_servers.a]\nenabled = false\nenabled = true").to_json()["line"] == 3);
  CHECK_CONTAINS(refusal("a = [}").what(), "invalid TOML at line 1");
  CHECK(refusal("aé = 1").to_json()["column"] == 2);
  CHECK(parse_config("mcp_servers.a.command = \"\"\"\\\n  é\"\"\"", {.host = ConfigHost::codex}).server("a").command ==
        "é");
  std::string long_key = "\na";
  for (int part = 0; part < 100'000; ++part) long_key += ".'b'";
  CHECK_CONTAINS(refusal(long_key + " = 1").what(), "too many parts");
  CHECK(parse_config("model = 'm'", {.host = ConfigHost::codex}).servers.empty());
}

TEST_CASE("Zed's entries of both generations are read, and those that only a host can serve say so") {
  const Config config = parse_config(R"({"context_servers": {
    "old": {"command": {"path": "x", "args": ["a"], "env": {"A": "1"}}, "settings": {}},
    "new": {"source": "custom", "command": "x", "args": ["a"], "env": {"A": "1"}},
    "extension": {"settings": {}}, "helper": {"url": "u", "headersHelper": "get-token"},
    "google": {"url": "u", "authProviderType": "google_credentials"}}})",
                                     {.host = ConfigHost::zed});
  for (const std::string name : {"old", "new"}) {
    CHECK(config.server(name).command == "x");
    CHECK(config.server(name).arguments == Words{"a"});
    CHECK(config.server(name).spawn.env == Variables{{"A", "1"}});
  }
  CHECK_CONTAINS(config.server("extension").error, "only Zed");
  CHECK_CONTAINS(config.server("helper").error, "headersHelper");
  CHECK_CONTAINS(config.server("google").error, "authProviderType");
}

TEST_CASE("a Claude Code plugin is read from its manifest or from its .mcp.json") {
  Site site;
  site.options.input = [](const ConfigInput& input) { return input.password ? "open sesame" : "not hidden"; };
  const std::string manifest = site.write("plugin/.claude-plugin/plugin.json", R"({"name": "p",
    "userConfig": {"word": {"sensitive": true}}, "mcpServers": ["./more.json", {"inline": {"url": "u"}}]})");
  site.write("plugin/more.json", R"({"mcpServers": {"more": {"url": "u"}}})");
  site.write("project/.claude/settings.json", R"({"permissions": {"deny": ["mcp__plugin_p_it__echo"]}})");
  const ServerConfig server = site.read("plugin/.mcp.json", R"({"it": {"command": "${CLAUDE_PLUGIN_ROOT}/run",
    "args": ["${CLAUDE_PROJECT_DIR}", "${user_config.word}"]}})");
  CHECK(server.command == (site.home / "plugin").string() + "/run");
  CHECK(server.arguments == Words{site.project.string(), "open sesame"});
  CHECK(server.secrets == Words{"open sesame"});
  CHECK(!server.tools.allows("echo"));
  const Config config = load_config(manifest, site.options);
  CHECK(config.servers.size() == 3);
  CHECK(config.server("it") == server);
}

TEST_CASE("the secrets that an entry was given join its endpoint's") {
  Site site;
  site.options.input = [](const ConfigInput& input) { return "typed " + input.id; };
  site.write("project/.env", "DB_PASSWORD=from-the-file\nMODE=verbose\n");
  const std::string text =
      file_with(R"("command": "x", "envFile": ".env", "args": ["${input:a}", "${input:b}", "${TOKEN}", "${REGION}"])",
                R"("inputs": [{"id": "a", "password": true}, {"id": "b"}])");
  const Secrets secrets = site.read("project/.vscode/mcp.json", text).endpoint().secrets;
  CHECK(secrets.redact("typed a, t0ken-value, from-the-file") == "[redacted], [redacted], [redacted]");
  CHECK(secrets.redact("typed b, eu-west, verbose") == "typed b, eu-west, verbose");
}

TEST_CASE("two readings are equal unless something that matters has changed") {
  const Site site;
  const auto reading = [&](const std::string& keys, const std::string& root = R"("a": 1)") {
    return site.read("project/opencode.json", file_with(R"("url": "u", )" + keys, root, "mcp"));
  };
  const std::string header = R"("headers": {"A": "eu-west"})";
  const ServerConfig server = reading(header);
  CHECK(server == reading(R"("note": 1, "Headers": {"A": "{env:REGION}"})", R"("tools": {"other_*": false})"));
  CHECK(server != reading(R"("headers": {"A": "us"})"));
  CHECK(server != reading(header, R"("tools": {"it_a": false})"));
  for (const std::string change : {R"(, "timeout": 5)", R"(, "enabled": false)", R"(, "oauth": {"scope": "a"})"})
    CHECK(server != reading(header + change));
}

}  // namespace
}  // namespace parley::test
