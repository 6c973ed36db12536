#include "parley/hub.hpp"
#include "parley/parley.hpp"
#include "tests/support/peers.hpp"
#include "tests/toolkit/config/site.hpp"

namespace parley::test {
namespace {

constexpr const char* program = R"("command": "x")";

/// Which of three tools the server may use.
std::string allowed_tools(const ServerConfig& server) {
  CHECK(server.error == "");
  std::string allowed;
  for (const std::string tool : {"read", "write", "write.all"})
    if (server.tools.allows(tool)) allowed += allowed.empty() ? tool : " " + tool;
  return allowed;
}

TEST_CASE("an entry's lists of tools are honoured in any host's file") {
  for (const auto& [keys, allowed] : std::vector<std::pair<std::string, std::string>>{
           {R"("autoApprove": ["read"])", "read write write.all"},
           {R"("excludeTools": ["write"])", "read write.all"},
           {R"("disabledTools": ["Write*"])", "read"},
           {R"("disabled_tools": ["read"], "excludeTools": [" write "])", "write.all"},
           {R"x("includeTools": ["read", "write(path)"])x", "read write"},
           {R"("includeTools": [])", ""},
           {R"("enabled_tools": ["read", "write"], "disabled_tools": ["write"])", "read"},
           {R"("allowedTools": ["read", "write"], "includeTools": ["write", "write.all"])", "write"},
           {R"("tools": ["*"])", "read write write.all"},
           {R"("tools": ["read"])", "read"},
           {R"("tools": {"read": {"enabled": false}, "write": {"approval_mode": "approve"}})", "write write.all"}}) {
    const std::string file = file_with(program + (", " + keys));
    CHECK_MESSAGE(allowed_tools(parse_config(file).server("it")) == allowed, file);
  }
}

TEST_CASE("a host's rules for all its tools are honoured") {
  const Site site;
  const auto opencode = [&](const std::string& root) {
    return allowed_tools(site.read("project/opencode.json", file_with(program, root, "mcp")));
  };
  CHECK(opencode(R"("tools": {"it*": false, "it_read": true, "bash": false})") == "read");
  CHECK(opencode(R"("permission": {"*": "deny", "it_write*": "ask", "it_write_all": {"*": "deny"}})") == "write");
  CHECK(opencode(R"("permission": {"read": "deny", "other_*": "deny"})") == "read write write.all");
  CHECK(opencode(R"("permission": "deny")") == "");
  CHECK(opencode(R"("permissions": [{"action": "it_w*", "resource": "*", "effect": "deny"}])") == "read");

  const auto zed = [&](const std::string& agent) {
    return allowed_tools(
        site.read(".config/zed/settings.json", file_with(program, R"("agent": )" + agent, "context_servers")));
  };
  CHECK(zed(R"({"default_profile": "p", "profiles": {"p": {"context_servers": {"it": {"tools": {"read": true}}}}}})") ==
        "read");
  CHECK(zed(R"({"profiles": {"write": {"context_servers": {"it": {"tools": {"read": false}}}}}})") ==
        "write write.all");
  CHECK(zed(R"({"tool_permissions": {"tools": {"mcp:it:write": {"default": "deny"}}}})") == "read write.all");
  CHECK(zed(R"({"tool_permissions": {"default": "deny", "tools": {"mcp:it:read": {"default": "allow"}}}})") == "read");

  const std::string gemini = file_with(program, R"("tools": {"exclude": ["read", "mcp_it_write"]})");
  CHECK(allowed_tools(site.read(".gemini/settings.json", gemini)) == "write.all");

  site.write("project/.claude/settings.json", R"x({"permissions": {"deny": ["Bash(rm:*)", "mcp__it__write_all"]}})x");
  CHECK(allowed_tools(site.read("project/.mcp.json", file_with(program))) == "read write");
  site.write("project/.claude/settings.local.json", R"({"permissions": {"deny": ["mcp__it"]}})");
  CHECK(allowed_tools(site.read("project/.mcp.json", file_with(program))) == "");
  site.write("project/.claude/settings.local.json", "{");
  CHECK_CONTAINS(thrown<UsageError>([&] { return site.read("project/.mcp.json", file_with(program)); }).what(),
                 "settings.local.json");
}

TEST_CASE("lists elsewhere in the settings switch a server off") {
  for (const auto& [root, disabled] : std::vector<std::pair<std::string, bool>>{
           {R"("mcp": {"excluded": ["it"], "allowed": ["it"]})", true},
           {R"("mcp": {"excluded": ["other"], "allowed": []})", false},
           {R"("mcp": {"allowed": ["other"]})", true},
           {R"("disabledMcpServers": ["IT"])", true},
           {R"("admin": {"mcp": {"enabled": false}})", true},
           {R"("chat.mcp.access": "none")", true},
           {R"("disable_ai": true)", true},
           {R"("deniedMcpServers": [{"serverCommand": ["x"]}])", true},
           {R"("deniedMcpServers": [{"serverUrl": "*"}])", false},
           {R"("allowedMcpServers": [])", true},
           {R"("allowedMcpServers": [{"serverName": "it"}])", false},
           {R"("allowedMcpServers": [{"serverName": "it"}, {"serverCommand": ["y"]}])", true}}) {
    const std::string file = file_with(program, root);
    INFO(file);
    const ServerConfig server = parse_config(file).server("it");
    CHECK(server.disabled == disabled);
    CHECK(server.command == (disabled ? "" : "x"));
  }
  const Site site;
  const auto user_file = [](const std::string& project) {
    return file_with(program,
                     R"("projects": )" + Json{{project, {{"disabledMcpServers", Json::array({"it"})}}}}.dump());
  };
  CHECK(site.read(".claude.json", user_file(site.project.generic_string())).disabled);
  CHECK(!site.read(".claude.json", user_file("/elsewhere")).disabled);
  site.write("project/.claude/settings.local.json", R"({"disabledMcpjsonServers": ["it"]})");
  CHECK(site.read("project/.mcp.json", file_with(program)).disabled);
}

TEST_CASE("a restriction that cannot be honoured makes the entry faulty") {
  const auto fault = [](const std::string& keys, const std::string& root = R"("other": 1)") {
    return parse_config(file_with(program + (", " + keys), root)).server("it").error;
  };
  CHECK_CONTAINS(fault(R"("sandboxEnabled": true)"), R"(remove "sandboxEnabled")");
  CHECK_CONTAINS(fault(R"("sandbox": {"network": {"allowedDomains": []}})"), "asks for a sandbox");
  CHECK(fault(R"("sandboxEnabled": false, "sandbox": {})") == "");
  CHECK_CONTAINS(fault(R"("args": [])", R"("tools": {"sandbox": "docker"})"), R"("tools.sandbox")");
  CHECK(fault(R"("args": [])", R"("tools": {"sandbox": false})") == "");
  CHECK_CONTAINS(fault(R"("experimental_environment": "remote")"), "another machine");
  CHECK_CONTAINS(fault(R"("excludeTools": "write")"), "must be an array");
  CHECK_CONTAINS(fault(R"("args": [])", R"("mcp": {"excluded": "it"})"), "must be an array");
  CHECK_CONTAINS(fault(R"("excludeTools": [], "exclude_tools": ["write"])"), "keep one");
  CHECK_CONTAINS(fault(R"("args": [])", R"("servers": {"it": {"disabled": true}})"), "listed twice");
}

TEST_CASE("a key given twice cannot drop a restriction") {
  for (const std::string text : {R"({"a": {"command": "x", "excludeTools": ["echo"], "excludeTools": []}})",
                                 R"({"a": {"command": "x", "disabled": true}, "a": {"command": "x"}})"}) {
    const ParseError fault = thrown<ParseError>([&] { return parse_config(text); });
    CHECK(fault.column() > text.find(R"("x")"));
  }
}

TEST_CASE("a real server's excluded tool is hidden and refused, by a client and by a hub") {
  const std::string script = Json(peer_script("@modelcontextprotocol/server-everything")).dump();
  const Config config =
      parse_config(file_with(R"("command": "node", "excludeTools": ["echo"], "args": [)" + script + "]"));
  const Json sum = {{"a", 1}, {"b", 2}};
  const Json message = {{"message", "hello"}};

  const Client client = connect(config.server("it").endpoint());
  CHECK(std::ranges::count(client.tools().list(), "echo", &Tool::name) == 0);
  CHECK_CONTAINS(client.tools().call("get-sum", sum).text(), "3");
  CHECK_CONTAINS(thrown<UsageError>([&] { return client.tools().call("echo", message); }).what(), "echo");

  const Hub hub(config, {.patience = std::chrono::minutes(1)});
  hub.wait();
  CHECK(std::ranges::count(hub.tools(), "it__echo", &Tool::name) == 0);
  CHECK_CONTAINS(hub.call("it__get-sum", sum).text(), "3");
  CHECK_CONTAINS(thrown<UsageError>([&] { return hub.call("it__echo", message); }).what(), "echo");
}

}  // namespace
}  // namespace parley::test
