#pragma once

#include <exception>
#include <string_view>
#include <vector>

#include "parley/events.hpp"
#include "parley/hub.hpp"
#include "parley/skills.hpp"

// Skills and Events across a hub's servers. Link parley::extensions. Each function blocks, is safe from any thread, and
// keeps to the hub's rules as `Hub::read` does.
namespace parley {

/// What a hub's servers listed, in the order of the servers. A plain value.
template <class Item>
struct Gathered {
  std::vector<Item> items{};
  std::vector<std::exception_ptr> failures{};  ///< An `Error` for each server that could not list, which names it.
};

/// The skills of every server that is connected, and those in the snapshot of one that is `stored`. It starts no
/// server. Two servers may have skills of one name and one URI: `Skill::server` tells them apart.
Gathered<Skill> list_skills(const Hub& hub, const CallOptions& options = {});

/// The same for types of event. To subscribe, use `Events(*hub.open(type.server))`.
Gathered<Offered<EventType>> list_event_types(const Hub& hub, const CallOptions& options = {});

/// `Skills::read` on the skill's own server, which is started if it is `stored`.
SkillContent read_skill(const Hub& hub, const Skill& skill, std::string_view path = "SKILL.md",
                        const SkillOptions& limits = {}, const CallOptions& options = {});

}  // namespace parley
