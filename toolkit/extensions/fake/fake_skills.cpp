#include <mutex>

#include "client/base/percent.hpp"
#include "client/base/text.hpp"
#include "parley/testing/fake_extensions.hpp"

namespace parley::testing {

Json extension_capabilities() {
  return {{"resources", {}},
          {"extensions",
           {{"io.modelcontextprotocol/skills", {{"directoryRead", true}}},
            {"io.modelcontextprotocol/events", {{"listChanged", true}}}}}};
}

struct FakeSkills::State {
  std::mutex mutex;
  std::map<std::string, Skill, std::less<>> by_root;

  Json list() {
    const std::lock_guard lock(mutex);
    Json entries = Json::array();
    for (const auto& [root, skill] : by_root) entries.push_back(to_json(skill));
    return {{"skills", entries}};
  }

  Json get(std::string_view uri) {
    const std::lock_guard lock(mutex);
    for (const auto& [root, skill] : by_root)
      if (skill.uri == uri) return {{"skill", to_json(skill)}, {"ttlMs", 0}, {"cacheScope", "private"}};
    throw RpcError(rpc_code::invalid_params, internal::concat("No skill is served at ", uri));
  }

  Json directory(std::string_view uri) {
    const std::string folder = internal::concat(uri, "/");
    const std::lock_guard lock(mutex);
    for (const auto& [root, skill] : by_root) {
      if (!folder.starts_with(root)) continue;
      const auto children = skill.children(internal::percent_decoded(folder.substr(root.size())));
      if (!children.empty()) return {{"resources", to_json(children)}};
    }
    throw RpcError(rpc_code::invalid_params, internal::concat(uri, " is not a directory"));
  }
};

FakeSkills::FakeSkills(FakeServer server) : server_(std::move(server)), state_(std::make_shared<State>()) {
  server_.on(skill_methods::list.name, [state = state_](const FakeRequest& request) { request.reply(state->list()); });
  server_.on(skill_methods::get.name, [state = state_](const FakeRequest& request) {
    request.reply(state->get(request.params()["uri"].string_or("")));
  });
  server_.on(skill_methods::directory.name, [state = state_](const FakeRequest& request) {
    request.reply(state->directory(request.params()["uri"].string_or("")));
  });
}

Skill FakeSkills::add(std::string_view path, const std::map<std::string, std::string>& files) {
  const std::string root = internal::concat("skill://", path, "/");
  Skill skill{.uri = root + "SKILL.md"};
  skill.front_matter = parse_front_matter(files.contains("SKILL.md") ? files.at("SKILL.md") : "", skill.uri);
  for (const auto& [name, text] : files) {
    const std::string uri = root + internal::percent_encoded(name, "-._~/");
    skill.manifest.files.push_back({.uri = uri, .digest = skill_digest(text), .size = text.size()});
    server_.resource({.uri = uri, .name = name}, text);
  }
  const std::lock_guard lock(state_->mutex);
  state_->by_root[root] = skill;
  return skill;
}

}  // namespace parley::testing
