#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "parley/json.hpp"
#include "parley/methods.hpp"
#include "parley/server.hpp"

namespace parley::detail {

/// How a generated proxy holds a call to its contract. The client lists the tools, prompts or templates once, and again
/// after a change or a reconnect. Before it sends a request for the call it shows the check the entry, unless that
/// entry has passed it already.
class DefinitionCheck {
 public:
  virtual ~DefinitionCheck() = default;
  /// `call_tool`, `get_prompt` or `read_resource`.
  [[nodiscard]] virtual Action action() const noexcept = 0;
  /// The tool's or prompt's name, or the URI template. It lasts as long as the check.
  [[nodiscard]] virtual std::string_view name() const noexcept = 0;
  /// Throws to fail the call. `definition` is null if the server does not list it. Runs on the connection's loop.
  virtual void check(const Json& definition, const ServerDescription& server) = 0;

  /// Which state of the client's list passed last. So a check serves one client, which uses this on its loop.
  std::optional<std::uint64_t> passed{};
};

}  // namespace parley::detail
