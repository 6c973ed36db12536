#include "parley/methods.hpp"

#include <algorithm>
#include <array>

namespace parley {
namespace {

using enum Action;
using enum Revision;
using Kind = MethodKind;

constexpr Revision oldest = all_revisions.front();
constexpr Revision newest = latest_revision;
constexpr std::string_view tasks_extension = "extensions.io.modelcontextprotocol/tasks";

// clang-format off
constexpr auto method_rows = std::to_array<Method>({
    {ping,            "ping",                                 "",                          Kind::read,      oldest,      v2025_11_25},
    {ping,            "server/discover",                      "",                          Kind::read,      v2026_07_28},
    {list_tools,      "tools/list",                           "tools",                     Kind::cacheable},
    {call_tool,       "tools/call",                           "tools",                     Kind::effect,    oldest,      newest, "name"},
    {watch_tools,     "notifications/tools/list_changed",     "tools.listChanged",         Kind::local,     oldest,      v2025_11_25},
    {watch_tools,     "subscriptions/listen",                 "tools.listChanged",         Kind::read,      v2026_07_28},
    {list_resources,  "resources/list",                       "resources",                 Kind::cacheable},
    {list_templates,  "resources/templates/list",             "resources",                 Kind::cacheable},
    {read_resource,   "resources/read",                       "resources",                 Kind::cacheable, oldest,      newest, "uri"},
    {watch_resources, "notifications/resources/list_changed", "resources.listChanged",     Kind::local,     oldest,      v2025_11_25},
    {watch_resources, "subscriptions/listen",                 "resources.listChanged",     Kind::read,      v2026_07_28},
    {subscribe,       "resources/subscribe",                  "resources.subscribe",       Kind::read,      oldest,      v2025_11_25},
    {subscribe,       "subscriptions/listen",                 "resources.subscribe",       Kind::read,      v2026_07_28},
    {unsubscribe,     "resources/unsubscribe",                "resources.subscribe",       Kind::read,      oldest,      v2025_11_25},
    {list_prompts,    "prompts/list",                         "prompts",                   Kind::cacheable},
    {get_prompt,      "prompts/get",                          "prompts",                   Kind::read,      oldest,      newest, "name"},
    {watch_prompts,   "notifications/prompts/list_changed",   "prompts.listChanged",       Kind::local,     oldest,      v2025_11_25},
    {watch_prompts,   "subscriptions/listen",                 "prompts.listChanged",       Kind::read,      v2026_07_28},
    {complete,        "completion/complete",                  "",                          Kind::read,      oldest,      v2024_11_05},
    {complete,        "completion/complete",                  "completions",               Kind::read,      v2025_03_26},
    {set_log_level,   "logging/setLevel",                     "logging",                   Kind::read,      oldest,      v2025_11_25},
    {set_log_level,   "io.modelcontextprotocol/logLevel",     "logging",                   Kind::local,     v2026_07_28},
    {watch_log,       "notifications/message",                "logging",                   Kind::local},
    {start_task,      "tools/call",                           "tasks.requests.tools.call", Kind::effect,    v2025_11_25, v2025_11_25},
    {start_task,      "tools/call",                           tasks_extension,             Kind::effect,    v2026_07_28, newest, "name"},
    {get_task,        "tasks/get",                            "tasks",                     Kind::read,      v2025_11_25, v2025_11_25},
    {get_task,        "tasks/get",                            tasks_extension,             Kind::read,      v2026_07_28, newest, "taskId"},
    {task_result,     "tasks/result",                         "tasks",                     Kind::read,      v2025_11_25, v2025_11_25},
    {update_task,     "tasks/update",                         tasks_extension,             Kind::read,      v2026_07_28, newest, "taskId"},
    {cancel_task,     "tasks/cancel",                         "tasks.cancel",              Kind::effect,    v2025_11_25, v2025_11_25},
    {cancel_task,     "tasks/cancel",                         tasks_extension,             Kind::read,      v2026_07_28, newest, "taskId"},
});
// clang-format on

}  // namespace

std::span<const Method> method_table() noexcept { return method_rows; }

const Method* find_method(Action action, Revision revision) noexcept {
  for (const Method& row : method_rows)
    if (row.action == action && row.in(revision)) return &row;
  return nullptr;
}

}  // namespace parley
