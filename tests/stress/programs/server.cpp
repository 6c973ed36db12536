// A stdio server that misbehaves on demand, and keeps no record. With an argument it is legacy.
#include <poll.h>
#include <unistd.h>

#include <iostream>
#include <parley/json.hpp>

namespace {

using parley::Json;

void repeat(std::string_view piece, std::size_t bytes) {
  std::string block;
  while (block.size() < 65536) block += piece;
  for (std::size_t sent = 0; sent < bytes; sent += block.size()) std::cout << block;
}

void notify(std::string_view method, const Json& params) {
  std::cout << Json{{"jsonrpc", "2.0"}, {"method", "notifications/" + std::string(method)}, {"params", params}} << '\n';
}

/// Returns the result, or null for no reply.
Json run_tool(std::string_view tool, const Json& id, const Json& params) {
  const Json& arguments = params["arguments"];
  if (tool == "stall") return nullptr;
  if (tool == "die") std::_Exit(9);
  if (tool == "deaf") ::usleep(100'000);
  if (tool == "ask" && !params.contains("requestState"))
    return {
        {"resultType", "input_required"}, {"requestState", ""}, {"inputRequests", {{"a", {{"method", "roots/list"}}}}}};
  for (int count = 0; tool == "flood" && count < 100; ++count) {
    notify("progress", {{"progressToken", params["_meta"]["progressToken"]}, {"progress", count}});
    notify("resources/updated", {{"uri", "a:b"}});
    std::cout << "noise\n"
              << Json{{"jsonrpc", "2.0"}, {"id", count}, {"method", count % 50 == 0 ? "roots/list" : "ping"}} << '\n';
  }
  // Logs until the next message from the client, which can only be the cancellation.
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; tool == "babble";) {
    for (int line = 0; line < 1000; ++line) notify("message", {{"level", "info"}, {"data", line}});
    if (::poll(&input, 1, 0) != 0) return nullptr;
  }
  for (std::uint64_t line = 0; tool == "count" && line < arguments["to"].as_uint(); ++line)
    notify("message", {{"level", "info"}, {"data", line}});
  if (tool == "bulk") {
    std::cout << R"({"jsonrpc":"2.0","id":)" << id << R"(,"result":)" << arguments["front"].as_string();
    repeat(arguments["piece"].as_string(), arguments["bytes"].as_uint());
    std::cout << arguments["back"].as_string() << "}\n";
    return nullptr;
  }
  return {{"structuredContent", arguments}};
}

Json result_for(const Json& request, bool legacy) {
  const std::string_view method = request["method"].as_string();
  const Json& params = request["params"];
  const Json capabilities = {{"tools", {}}, {"logging", {}}, {"resources", {{"subscribe", true}}}};
  if (method == "initialize") return {{"protocolVersion", "2025-11-25"}, {"capabilities", capabilities}};
  if (method == "server/discover" && !legacy)
    return {{"supportedVersions", Json::array({"2026-07-28"})}, {"capabilities", capabilities}};
  if (method == "tools/call") return run_tool(params["name"].as_string(), request["id"], params);
  if (method == "resources/list")
    return {{"nextCursor", request["id"].dump()}, {"padding", std::string(params["_meta"]["padding"].as_uint(), 'x')}};
  if (method != "subscriptions/listen") return {};
  notify("subscriptions/acknowledged",
         Json(params).set("_meta", {{"io.modelcontextprotocol/subscriptionId", request["id"]}}));
  return nullptr;
}

}  // namespace

int main(int argc, char** /*argv*/) {
  std::ios::sync_with_stdio(false);
  for (std::string line; std::getline(std::cin, line);) {
    const Json request = Json::parse(line);
    if (!request.contains("id") || !request.contains("method")) continue;
    if (const Json result = result_for(request, argc > 1); !result.is_null())
      std::cout << Json{{"jsonrpc", "2.0"}, {"id", request["id"]}, {"result", result}} << '\n';
  }
}
