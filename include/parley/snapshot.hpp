#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "parley/client.hpp"

namespace parley {

/// A server's contract, as one client saw it. A plain value.
struct Snapshot {
  Revision revision = latest_revision;
  Implementation server{};
  std::optional<std::string> instructions{};
  Json capabilities{};
  Json client_capabilities{};  ///< What the client declared, on which the rest may depend.
  std::vector<Tool> tools{};
  std::vector<Resource> resources{};
  std::vector<ResourceTemplate> templates{};
  std::vector<Prompt> prompts{};
  /// The oldest revision that the server accepts too, as `find_oldest_revision` gives it. Without it, a server with the
  /// `initialize` handshake is taken to accept them all, and any other only its own.
  std::optional<Revision> oldest_revision{};
  /// Arrays of the entries of two extensions, which `from_json` reads as `Skill` and `EventType`. Null where none were
  /// recorded, which a diff passes over.
  Json skills = nullptr;
  Json events = nullptr;

  /// The same contract with "[redacted]" in place of these secrets.
  [[nodiscard]] Snapshot redacted(const Secrets& secrets) const;

  /// The versioned file format, with every list sorted and without resources' sizes and times.
  [[nodiscard]] Json json() const;
  /// The same as indented text with sorted keys: one contract always gives the same bytes.
  [[nodiscard]] std::string dump() const;
  /// Reads that text, which may have gained comments or a byte order mark. Throws `UsageError`.
  static Snapshot parse(std::string_view text);

  /// The same, with a file. Both throw a `UsageError` that names it, and a `save` that fails leaves the old file.
  void save(const std::string& path) const;
  static Snapshot load(const std::string& path);
};

/// Lists everything that the server declared, past the cache and without the endpoint's secrets, and calls no tool.
/// Throws `ProtocolError` if the lists differ each time. Blocks; safe from any thread.
Snapshot snapshot(const Client& client, CallOptions options = {});

/// Connects with each revision before `newest`, the oldest first, until the server accepts one. Gives `newest` if it
/// accepts none, and nothing if the endpoint cannot tell, as a replay may not. Blocks; safe from any thread.
std::optional<Revision> find_oldest_revision(const Endpoint& endpoint, Revision newest,
                                             const ClientOptions& options = {}, const std::stop_token& stop = {});

/// Handlers that make a client declare the elicitation, sampling and roots in `capabilities`, an object such as
/// `Snapshot::client_capabilities`. They decline every question, refuse to sample, and have no roots.
Handlers declining_handlers(const Json& capabilities);
/// The object for which those are all the handlers that there are.
Json every_client_capability();

}  // namespace parley
