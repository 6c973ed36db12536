#include "parley/hub_extensions.hpp"

namespace parley {
namespace {

Skill offered_by(const std::string& server, Skill skill) {
  skill.server = server;
  return skill;
}

Offered<EventType> offered_by(const std::string& server, const EventType& type) { return {type, server, type.name}; }

/// Asks every server at once, and then takes their answers in order.
template <class Facade, class Item>
auto gather(const Hub& hub, Json Snapshot::*stored, const CallOptions& options) {
  std::vector<std::pair<std::string, std::optional<Call<std::vector<Item>>>>> asked;
  Gathered<decltype(offered_by("", Item()))> gathered;
  const auto noting_failure = [&](const std::string& server, const auto& step) {
    try {
      step();
    } catch (const CancelledError&) {
      throw;
    } catch (const Error&) {
      gathered.failures.push_back(with_server_name(std::current_exception(), server));
    }
  };
  for (const ServerStatus& status : hub.status()) {
    if (!hub.offers(status.name)) continue;
    if (status.state == ServerState::stored) asked.emplace_back(status.name, std::nullopt);
    if (status.state != ServerState::ready && status.state != ServerState::lost) continue;
    noting_failure(status.name, [&] {
      if (const Facade facade(*hub.open(status.name, options)); facade)
        asked.emplace_back(status.name, facade.list_async(options));
    });
  }
  for (auto& each : asked) {
    const std::string& server = each.first;
    noting_failure(server, [&] {
      const std::vector<Item> items =
          each.second
              ? each.second->get()
              : from_json<std::optional<std::vector<Item>>>(hub.snapshot(server).*stored).value_or(std::vector<Item>());
      for (const Item& item : items) gathered.items.push_back(offered_by(server, item));
    });
  }
  return gathered;
}

}  // namespace

Gathered<Skill> list_skills(const Hub& hub, const CallOptions& options) {
  return gather<Skills, Skill>(hub, &Snapshot::skills, options);
}

Gathered<Offered<EventType>> list_event_types(const Hub& hub, const CallOptions& options) {
  return gather<Events, EventType>(hub, &Snapshot::events, options);
}

SkillContent read_skill(const Hub& hub, const Skill& skill, std::string_view path, const SkillOptions& limits,
                        const CallOptions& options) {
  return Skills(*hub.open(skill.server, options), limits).read(skill, path, options);
}

}  // namespace parley
