#include "parley/config.hpp"

#include "tests/toolkit/config/site.hpp"

namespace parley::test {
namespace {

ConfigOptions with_test_environment() {
  return {.environment = [](const std::string& name) {
    const Json values = {{"HOME", "/home/me"}, {"KEY", "s3cret"}, {"EMPTY", ""}, {"TRICKY", "${KEY} $& \\1"}};
    return from_json<std::optional<std::string>>(values[name]);
  }};
}

ServerConfig entry_from(const std::string& entry, const ConfigOptions& options = with_test_environment()) {
  const Config config = parse_config(R"({"mcpServers": {"it": )" + entry + R"(, "good": {"command": "x"}}})", options);
  CHECK(config.server("good").command == "x");
  return config.server("it");
}

TEST_CASE("every host's root gives the same servers") {
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {R"({"mcpServers": {)", R"(}, "preferences": {"url": "x"}})"},
           {R"({"inputs": [], "servers": {)", "}}"},
           {R"({"editor.tabSize": 2, "mcp": {"servers": {)", "}}}"},
           {R"({"mcp.servers": {)", "}}"},
           {R"({"mcp": {)", "}}"},
           {R"({"$schema": "x", )", "}"},
           {R"({"MCP_Servers": {"//": "a note", )", "}}"},
           {"\xEF\xBB\xBF// mine\r\n{/* all */ \"servers\": {\r\n", ",},} // end"}}) {
    const std::string text =
        std::string(before).append(R"("b": {"command": "npx", "args": ["-y"]}, "a": {"url": "u"})").append(after);
    INFO(text);
    const Config config = parse_config(text);
    REQUIRE(config.servers.size() == 2);
    CHECK(config.servers[0].name == "b");
    CHECK(config.servers[0].command == "npx");
    CHECK(config.servers[0].arguments == Words{"-y"});
    CHECK(config.servers[1].url == "u");
  }
  CHECK(parse_config(R"({"sandbox": {"command": "x", "trust": true}})").server("sandbox").command == "x");
  CHECK(parse_config(R"({"mcp": {"excluded": {"command": "x"}}})").server("excluded").command == "x");
  CHECK(parse_config("{}").servers.empty());
  CHECK(parse_config(R"({"mcpServers": {}})").servers.empty());
}

TEST_CASE("every spelling of a remote server reads alike") {
  for (const std::string keys : {R"("type": "http", "url")", R"("transport": "streamable-http", "serverUrl")",
                                 R"("type": "streamableHttp", "httpUrl")", R"("type": " SSE ", "URL")",
                                 R"("autoApprove": [], "timeout": 60, "command": "", "url")"}) {
    const ServerConfig server = entry_from("{" + keys + R"(: "https://a.test/mcp", "headers": {"X-Key": "${KEY}"}})");
    CHECK(server.error == "");
    CHECK(server.url == "https://a.test/mcp");
    CHECK(server.dial.headers == Headers{{"X-Key", "s3cret"}});
  }
}

TEST_CASE("only an entry of the type sse has that transport tried first") {
  CHECK(entry_from(R"({"type": "SSE", "url": "u"})").dial.try_sse_first);
  CHECK(!entry_from(R"({"type": "http", "url": "u"})").dial.try_sse_first);
}

TEST_CASE("every spelling of a command reads alike") {
  for (const std::string keys : {R"("command": "npx", "args": ["-p", 80])", R"("command": "npx -p 80")",
                                 R"("type": "local", "command": ["npx", "-p", "80"])"}) {
    const ServerConfig server = entry_from("{" + keys + R"(, "env": {"N": 1, "B": true, "GONE": null}})");
    CHECK(server.command == "npx");
    CHECK(server.arguments == Words{"-p", "80"});
    CHECK(server.spawn.env == std::map<std::string, std::string>{{"B", "true"}, {"N", "1"}});
  }
  CHECK(entry_from(R"({"command": "C:\\Program Files\\x.exe"})").command == "C:\\Program Files\\x.exe");
  CHECK(entry_from(R"({"command": "~/my bin/x"})").command == "/home/me/my bin/x");
}

TEST_CASE("variables are expanded once") {
  for (const auto& [text, expanded] :
       std::vector<std::pair<std::string, std::string>>{{"${KEY}:${env:KEY}", "s3cret:s3cret"},
                                                        {"${NOPE:-a:-b}${KEY:-x}", "a:-bs3cret"},
                                                        {"<${EMPTY}${NOPE:-}>", "<>"},
                                                        {"${EMPTY:-${NOPE:-${userHome}}}", "/home/me"},
                                                        {"${NOPE:-{}}", "{}"},
                                                        {"${TRICKY}", "${KEY} $& \\1"},
                                                        {"$KEY %KEY% {x} ~/", "$KEY %KEY% {x} ~/"}})
    CHECK(entry_from(R"({"command": "x", "args": [)" + Json(text).dump() + "]}").arguments == Words{expanded});
}

TEST_CASE("a faulty entry says why, shows no secret, and spoils no other") {
  for (const auto& [entry, cause] : std::vector<std::pair<std::string, std::string>>{
           {"5", "must be an object"},
           {"{}", "neither"},
           {R"({"command": "x", "url": "y"})", "both"},
           {R"({"type": "ws", "url": "y"})", R"("ws")"},
           {R"({"type": "http", "command": "x"})", R"(no "url")"},
           {R"({"type": "stdio", "url": "x"})", R"(no "command")"},
           {R"({"command": "x", "args": "--key s3cret"})", R"("args" must be an array, not a string)"},
           {R"({"command": "x", "args": [null]})", "not null"},
           {R"({"command": "sh -c 'a s3cret'"})", "no shell"},
           {R"({"command": "x", "disabled": "true"})", "true or false"},
           {R"({"command": "x", "envFile": "/no/such/file"})", "/no/such/file"},
           {R"({"url": "u", "headers": "Key: s3cret"})", "must be an object"},
           {R"({"url": "u", "oauth": {"callbackPort": 70000}})", "65535"},
           {R"({"url": "u", "headers": {"K": "s3cret ${NOPE}"}})", R"("${NOPE}" is not set)"},
           {R"({"url": "u", "headers": {"K": "Bearer\u00a0s3cret"}})", "no-break space"},
           {R"({"url": "${env:NOPE}"})", R"("${env:NOPE}" is not set)"},
           {R"({"url": "${workspaceFolder}"})", "is not set"},
           {R"({"url": "${input:token}"})", R"("${input:token}" was given no value)"},
           {R"({"url": "${command:pick}"})", "its own host"},
           {R"({"url": "s3cret${KEY"})", "never closed"}}) {
    const ServerConfig server = entry_from(entry);
    CHECK_CONTAINS(server.error, cause);
    CHECK(!contains(server.error, "s3cret"));
    CHECK(server.command + server.url == "");
  }
}

TEST_CASE("inputs are asked for once, and only for servers in use") {
  constexpr std::string_view text = R"({
    "inputs": [{"id": "key", "description": "API key", "password": true},
               {"id": "region", "default": "eu", "options": ["eu", {"label": "US", "value": "us"}]}],
    "servers": {"a": {"command": "x", "args": ["${input:key}", "${input:region}", "${input:key}"]},
                "off": {"command": "${input:unused}", "disabled": true},
                "other": {"command": "${input:unused}"}}})";
  std::vector<ConfigInput> asked;
  const auto answer = [&](const ConfigInput& input) {
    asked.push_back(input);
    return input.password ? std::optional<std::string>("k") : std::nullopt;
  };
  const Config config = parse_config(text, {.only = {"a", "off"}, .input = answer});
  CHECK(config.server("a").arguments == Words{"k", "eu", "k"});
  CHECK(config.server("off").disabled);
  REQUIRE(asked.size() == 2);
  CHECK(asked[0].description == "API key");
  CHECK(asked[1].choices == Words{"eu", "us"});
  CHECK_CONTAINS(thrown<UsageError>([&] { return config.server("b"); }).what(), R"(has "a", "off")");
  CHECK_CONTAINS(thrown<UsageError>([&] { return parse_config(text, {.only = {"b"}}); }).what(), R"("other")");
}

TEST_CASE("OAuth settings join the application's, unless the entry has its own credentials") {
  ConfigOptions options = with_test_environment();
  options.oauth = OAuthOptions{.client_name = "app"};
  for (const std::string keys : {R"("oauth": {"clientId": "id", "clientSecret": "${KEY}", "scopes": "a b"})",
                                 R"("auth": {"CLIENT_ID": "id", "CLIENT_SECRET": "${KEY}", "scopes": ["a", "b"]})"}) {
    const OAuthOptions oauth = entry_from(R"({"url": "u", )" + keys + "}", options).dial.oauth.value_or(OAuthOptions());
    CHECK(Words{oauth.client_name, oauth.client.id, oauth.client.secret} == Words{"app", "id", "s3cret"});
    CHECK(oauth.scopes == Words{"a", "b"});
  }
  CHECK(entry_from(R"({"url": "u", "oauth": {"callbackPort": 8123}})").callback_port == 8123);
  CHECK(!entry_from(R"({"url": "u", "headers": {"authorization": "x"}})", options).dial.oauth);
}

TEST_CASE("paths are relative to the project that the file belongs to") {
  const TempFolder project;
  const std::string folder = project.path().string();
  std::filesystem::create_directory(project / ".vscode");
  write_file(
      project / ".env",
      "\xEF\xBB\xBF# keys\r\nexport A = 1 # one\r\n\r\nB=\"x\\n\\\"y\" # two\r\nC='#a\r\nb'\r\nD=#=\r\nE=\r\nF=old");
  const std::string text =
      R"({"servers": {"a": {"command": "${workspaceFolder}", "envFile": ".env", "env": {"F": "new"}},
                      "b": {"command": "x", "cwd": "sub"}}})";
  for (const std::string name : {".vscode/mcp.json", ".mcp.json", "servers.json"}) {
    write_file(project / name, text);
    const Config config = load_config((project / name).string());
    CHECK(config.server("a").command == folder);
    CHECK(config.server("a").spawn.cwd == (name == "servers.json" ? "" : folder));
    CHECK(to_json(config.server("a").spawn.env) ==
          Json{{"A", "1"}, {"B", "x\n\"y"}, {"C", "#a\nb"}, {"D", "#="}, {"E", ""}, {"F", "new"}});
    CHECK(config.server("b").spawn.cwd == (project / "sub").string());
  }
  for (const std::string broken : {"A=1\nB\n", "A=1\nB='x\n"}) {
    write_file(project / ".env", broken);
    CHECK_CONTAINS(load_config((project / ".mcp.json").string()).server("a").error, "line 2");
  }
  const Json user = {{"mcpServers", {{"a", {{"command", "global"}}}}},
                     {"projects", {{folder, {{"mcpServers", {{"a", {{"command", "local"}}}}}}}}}};
  CHECK(parse_config(user.dump()).server("a").command == "global");
  CHECK(parse_config(user.dump(), {.workspace_folder = folder}).server("a").command == "local");
}

TEST_CASE("a file that cannot be used is refused with its name and the cause") {
  const TempFolder folder;
  const std::string path = (folder / "mcp.json").string();
  const auto refusal = [](const std::string& file) { return thrown<UsageError>([&] { return load_config(file); }); };
  CHECK_CONTAINS(refusal(path).what(), "No such file");
  CHECK_CONTAINS(refusal(folder.path().string()).what(), "cannot read");
  for (const auto& [text, cause] :
       std::vector<std::pair<std::string, std::string>>{{"", "empty"},
                                                        {"[]", "must be an object"},
                                                        {"\xFF\xFE{", "not UTF-8"},
                                                        {R"({"name": "my-package"})", "lists no servers"},
                                                        {R"({"servers": [{"command": "x"}]})", "keyed by name"},
                                                        {"{\n  \"servers\" {}}", "line 2, column 13"}}) {
    write_file(path, text);
    CHECK_CONTAINS(refusal(path).what(), cause);
    CHECK_CONTAINS(refusal(path).what(), "mcp.json");
  }
  CHECK(refusal(path).to_json()["line"] == 2);
}

}  // namespace
}  // namespace parley::test
