#include "parley/testing/snapshot_server.hpp"

namespace parley::testing {

FakeServer fake_server(const Snapshot& snapshot) {
  const Script unscripted = [](const FakeRequest& request) {
    request.fail(rpc_code::internal_error, "the snapshot lists this, but the test has not scripted it");
  };
  FakeServer server({snapshot.revision, snapshot.capabilities, snapshot.server, snapshot.instructions});
  for (const Tool& tool : snapshot.tools) server.tool(tool, unscripted);
  for (const Prompt& prompt : snapshot.prompts) server.prompt(prompt, unscripted);
  for (const Resource& resource : snapshot.resources) server.resource(resource, "");
  for (const ResourceTemplate& family : snapshot.templates) server.resource_template(family);
  return server;
}

}  // namespace parley::testing
