#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "parley/events.hpp"
#include "parley/skills.hpp"
#include "parley/testing/fake_server.hpp"

// Skills and Events for a `FakeServer`, which must declare them itself. They are there wherever parley::extensions is.
// Copies share their state, and every method is safe from any thread.
namespace parley::testing {

/// Capabilities that declare both extensions, with every option.
Json extension_capabilities();

/// Makes a fake server serve skills.
class FakeSkills {
 public:
  explicit FakeSkills(FakeServer server);

  /// Adds or replaces the skill at "skill://`path`", from its text files by their paths, and returns its entry. Throws
  /// `SkillError` if "SKILL.md" has no front matter. To make a file fail verification, replace it afterwards with
  /// `FakeServer::resource`.
  Skill add(std::string_view path, const std::map<std::string, std::string>& files);

 private:
  struct State;
  FakeServer server_;
  std::shared_ptr<State> state_;
};

/// Makes a fake server report events, by polling and by streaming. It keeps them, so that a cursor can be replayed. It
/// ignores a subscription's arguments, and its streams have no heartbeat. They go silent once this object is gone.
class FakeEvents {
 public:
  explicit FakeEvents(FakeServer server);

  /// Adds or replaces a type of event.
  FakeEvents& add(const EventType& type);
  /// Makes an event happen. Without an id it gets one of its own.
  void emit(std::string_view name, Json data = {}, std::string_view id = {});
  /// Drops the events so far, so that a client with an older cursor finds a gap.
  void forget();

 private:
  struct State;
  struct Owner;
  std::shared_ptr<Owner> owner_;
};

}  // namespace parley::testing
