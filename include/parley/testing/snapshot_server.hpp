#pragma once

#include "parley/snapshot.hpp"
#include "parley/testing/fake_server.hpp"

namespace parley::testing {

/// A fake with a snapshot's revision, capabilities and lists. A snapshot holds no behaviour: until the test replaces
/// them with `tool`, `prompt` or `resource`, tools and prompts fail with an error that says so, and resources are
/// empty.
FakeServer fake_server(const Snapshot& snapshot);

}  // namespace parley::testing
