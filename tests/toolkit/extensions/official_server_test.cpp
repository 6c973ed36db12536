// Against the Skills and Events of @modelcontextprotocol/server.
#include "parley/events.hpp"
#include "parley/recording.hpp"
#include "parley/skills.hpp"
#include "parley/user_input.hpp"
#include "tests/support/check.hpp"
#include "tests/support/listening_peer.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {
namespace {

std::string extensions_peer() { return source_path("tests/peers/extensions_server.mjs").string(); }

void use_official_skills(const Client& client) {
  const Skills skills(client);
  const Skill skill = skills.list().at(0);
  CHECK(skill.description() == "Refunds, café style");
  CHECK(skills.get(skill.uri).fingerprint() == skill.fingerprint());
  CHECK(skills.read(skill).bytes.ends_with("Be kind.\r\n"));
  CHECK(skills.read(skill, "templates/a reply.md").bytes == "Dear customer");
  CHECK(skills.read(skill, "templates/logo.png").bytes == std::string("\x89\0\xff", 3));
  CHECK(skills.directory(skill.children().back().uri).size() == 2);
  CHECK(thrown<RpcError>([&] { return skills.get("skill://none/SKILL.md"); }).code() == rpc_code::invalid_params);
}

void use_official_events(const Client& client, EventDelivery delivery, const std::string& door) {
  const parley::Events events(client);
  CHECK(events.list().at(0).name == "door.rang");
  const auto ring = [&](const std::string& where, const char* id) {
    client.tools().call("ring", {{"door", where}, {"id", door + id}});
  };
  Events<std::string> ids;
  Events<std::string> cursors;
  const auto subscribe = [&](const Cursor& from) {
    return events.subscribe(
        "door.rang", {{"door", door}}, [&](const Event& event) { ids.add(event.id); },
        {.cursor = from, .on_cursor = cursors.sink(), .delivery = delivery, .shortest_poll = Duration(10)});
  };
  Subscription subscription = subscribe({});
  const std::string start = cursors.wait();
  ring("elsewhere", "0");
  ring(door, "1");
  CHECK(ids.wait() == door + "1");
  subscription.reset();

  ring(door, "2");
  subscription = subscribe(start);
  CHECK(ids.wait(3) == door + "2");
  CHECK(ids.wait(2) == door + "1");
  CHECK_THROWS_AS(std::ignore = events.subscribe("door.rang", {}, [](const Event&) {}), RpcError);
}

void use_official_extensions(const Endpoint& endpoint) {
  const Client client = connect(endpoint, {.strict = true});
  use_official_skills(client);
  use_official_events(client, EventDelivery::poll, "front");
  use_official_events(client, EventDelivery::push, "back");
}

TEST_CASE("the official extensions over stdio") { use_official_extensions(spawn("node", {extensions_peer()})); }

TEST_CASE("a server of both eras that starts slowly is still a modern one, in a replay too") {
  const TempFolder folder;
  const std::string preload = file_uri(source_path("tests/peers/slow_start.mjs").string());
  const Endpoint slow =
      spawn("node", {"--import", preload, extensions_peer()}, {.env = {{"STARTED", (folder / "started").string()}}});
  const auto first_event = [](const Client& client) { return parley::Events(client).list().at(0).name; };
  const Recording recording;
  CHECK(first_event(connect(record(slow, recording))) == "door.rang");
  CHECK(first_event(connect(replay(recording))) == "door.rang");
}

TEST_CASE("the official extensions over HTTP, which checks the mirrored headers") {
  ListeningPeer peer({extensions_peer(), "--http"});
  // A stream of events takes none of the places for calls.
  use_official_extensions(dial(peer.url(), {.max_requests = 1}));
  use_official_skills(connect(dial(peer.url()), {.revision = latest_legacy_revision}));
}

}  // namespace
}  // namespace parley::test
