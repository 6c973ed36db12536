#include <set>

#include "parley/meta_keys.hpp"
#include "parley/testing/fake_extensions.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/manual_loop.hpp"

namespace parley::fuzz {
namespace {

/// A fake server and its client, on a clock that jumps.
struct ExtensionPeers {
  const std::shared_ptr<test::ManualLoop> loop = std::make_shared<test::ManualLoop>();
  testing::FakeServer server{{.capabilities = testing::extension_capabilities()}};
  std::optional<Client> client = loop->connect_async(server.endpoint(), {.limits = {.pages = 5}}).get();

  ~ExtensionPeers() {
    client.reset();
    loop->settle();
  }
};

}  // namespace

void front_matter(std::string_view input) { require(parse_front_matter(input).is_object()); }

void skills(std::string_view input) {
  ExtensionPeers peers;
  peers.server.reply("skills/list", Json::parse(take_line(input)));
  peers.server.reply("resources/read", Json::parse(take_line(input)));
  const std::string_view path = take_line(input);
  const Skills served(*peers.client, {.allow_dynamic = true});
  for (const Skill& skill : served.list()) {
    require(skill.children().size() <= skill.manifest.files.size());
    const SkillContent content = served.read(skill, path);
    require(content.uri.starts_with(skill.uri.substr(0, skill.uri.rfind('/'))));
    const auto file = std::ranges::find(skill.manifest.files, content.uri, &SkillFile::uri);
    require(skill.manifest.dynamic || file->digest == skill_digest(content.bytes));
  }
}

void events(std::string_view input) {
  std::set<std::string> ids;
  ExtensionPeers peers;
  peers.server.reply("events/list", Json::parse(take_line(input)));
  peers.server.reply("events/poll", Json::parse(take_line(input)));
  std::vector<Json> notifications;
  while (!input.empty()) notifications.push_back(Json::parse(take_line(input)));
  peers.server.on("events/stream", [notifications](const testing::FakeRequest& stream) {
    for (const Json& each : notifications) {
      Json params = each["params"].is_object() ? each["params"] : Json();
      stream.notify(each["method"].string_or(""), params.set("_meta", {{meta_key::subscription, stream.id()}}));
    }
  });
  const Subscription subscription =
      Events(*peers.client).subscribe("mail", {}, [&](const Event& event) { require(ids.insert(event.id).second); });
  peers.loop->advance(std::chrono::seconds(5));
}

}  // namespace parley::fuzz
