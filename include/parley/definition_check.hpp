#pragma once

#include <string_view>

#include "parley/json.hpp"
#include "parley/methods.hpp"
#include "parley/server.hpp"

namespace parley::detail {

/// How a generated proxy holds a call to its contract. The client lists the tools, prompts or templates once, and again
/// after a change or a reconnect, and shows the check the entry before each request that it sends for the call.
class DefinitionCheck {
 public:
  virtual ~DefinitionCheck() = default;
  /// `call_tool`, `get_prompt` or `read_resource`.
  [[nodiscard]] virtual Action action() const noexcept = 0;
  /// The tool's or prompt's name, or the URI template. It lasts as long as the check.
  [[nodiscard]] virtual std::string_view name() const noexcept = 0;
  /// Throws to fail the call. `definition` is null if the server does not list it. Runs on the connection's loop.
  virtual void check(const Json& definition, const ServerDescription& server) = 0;
};

}  // namespace parley::detail
