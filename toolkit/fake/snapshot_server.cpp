#include "parley/testing/snapshot_server.hpp"

#include <algorithm>

#include "parley/sampler.hpp"

namespace parley::testing {
namespace {

Script default_answer(const Tool& tool) {
  return [name = tool.name, schema = tool.output_schema](const FakeRequest& call) {
    if (!schema) {
      call.reply_text("The result of " + name);
    } else if (const std::optional<Json> value = plain_value(*schema)) {
      call.reply({{"structuredContent", *value}});
    } else {
      call.fail(rpc_code::internal_error,
                "no value was found that fits this tool's output schema, so it needs a script");
    }
  };
}

Script default_answer(const Prompt& prompt) {
  const Json content = {{"type", "text"}, {"text", prompt.description.value_or(prompt.name)}};
  const Json result = {{"messages", Json::array({{{"role", "user"}, {"content", content}}})}};
  return [result](const FakeRequest& request) { request.reply(result); };
}

void serve_extension_lists(FakeServer& server, const Snapshot& snapshot) {
  if (!snapshot.events.is_null()) server.reply("events/list", {{"events", snapshot.events}});
  if (snapshot.skills.is_null()) return;
  server.reply("skills/list", {{"skills", snapshot.skills}});
  server.on("skills/get", [skills = snapshot.skills](const FakeRequest& request) {
    const auto is_asked_for = [&](const Json& skill) { return skill["uri"] == request.params()["uri"]; };
    const Json* found = std::ranges::find_if(skills, is_asked_for);
    if (found == skills.end()) throw RpcError(rpc_code::invalid_params, "The snapshot has no such skill");
    request.reply({{"skill", *found}, {"ttlMs", 0}, {"cacheScope", "private"}});
  });
}

}  // namespace

FakeServer fake_server(const Snapshot& snapshot) {
  FakeServer server({.revision = snapshot.revision,
                     .capabilities = snapshot.capabilities,
                     .info = snapshot.server,
                     .instructions = snapshot.instructions,
                     .oldest_revision = snapshot.oldest_revision,
                     .enforce_contract = true});
  for (const Tool& tool : snapshot.tools) server.tool(tool, default_answer(tool));
  for (const Prompt& prompt : snapshot.prompts) server.prompt(prompt, default_answer(prompt));
  for (const Resource& resource : snapshot.resources) server.resource(resource, "");
  for (const ResourceTemplate& family : snapshot.templates) server.resource_template(family);
  serve_extension_lists(server, snapshot);
  return server;
}

}  // namespace parley::testing
