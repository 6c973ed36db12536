#pragma once

#include "parley/snapshot.hpp"
#include "parley/testing/fake_server.hpp"

namespace parley::testing {

/// A fake with a snapshot's revisions, capabilities and lists, which enforces them: see
/// `FakeOptions::enforce_contract`. Until the test scripts them, a tool answers with a plain value that fits its output
/// schema, a prompt with one message, and a resource or template with empty text.
FakeServer fake_server(const Snapshot& snapshot);

}  // namespace parley::testing
