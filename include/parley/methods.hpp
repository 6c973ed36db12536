#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "parley/revision.hpp"

namespace parley {

/// Something that a facade does, whatever a revision calls it.
enum class Action : std::uint8_t {
  ping,
  list_tools,
  call_tool,
  watch_tools,
  list_resources,
  list_templates,
  read_resource,
  watch_resources,
  subscribe,
  unsubscribe,
  list_prompts,
  get_prompt,
  watch_prompts,
  complete,
  set_log_level,
  watch_log,
  start_task,
  get_task,
  task_result,
  update_task,
  cancel_task,
  extension,  ///< Stands for every method of an `Extension`, which brings its own rows.
};

/// How a method behaves. Each value but the first two may be sent again after a lost connection.
enum class MethodKind : std::uint8_t {
  local,      ///< Sends no request of its own.
  effect,     ///< May change something on the server.
  read,       ///< Does no harm when repeated.
  cacheable,  ///< The same, and its result may carry `ttlMs`.
};

/// One row of the method table: how a range of revisions does an action, and what the server must declare for it.
struct Method {
  Action action;
  std::string_view name;
  std::string_view capability;  ///< Empty when none is needed.
  MethodKind kind;
  Revision first = all_revisions.front();
  Revision last = latest_revision;
  std::string_view subject{};  ///< The parameter that names what the method acts on.

  [[nodiscard]] constexpr bool in(Revision revision) const noexcept { return first <= revision && revision <= last; }
};

/// The table that the gate, the manual and `parley check` read. It is static and constant.
std::span<const Method> method_table() noexcept;

/// The row for an action in a revision, or a null pointer when that revision cannot do it.
const Method* find_method(Action action, Revision revision) noexcept;

}  // namespace parley
