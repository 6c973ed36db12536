#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/call.hpp"
#include "parley/facade.hpp"
#include "parley/tools.hpp"

namespace parley {

/// The state of work that goes on in the server.
struct Task {
  std::string id{};      ///< Empty when the server did the work at once, in which case `result` is set.
  std::string status{};  ///< "working", "input_required", "completed", "failed" or "cancelled"
  std::optional<std::string> status_message{};
  std::optional<std::string> created_at{};
  std::optional<std::string> last_updated_at{};
  std::optional<std::int64_t> ttl_ms{};
  std::optional<std::int64_t> poll_interval_ms{};
  std::optional<ToolResult> result{};  ///< Set when the server sent it along. `Tasks::resume` always gets it.
  Json meta{};
  Json extra{};

  /// Whether the status can no longer change.
  [[nodiscard]] bool finished() const { return status == "completed" || status == "failed" || status == "cancelled"; }

  void fields(auto& field) {
    field.ignore("resultType");
    field("taskId", id);
    field("status", status);
    field("statusMessage", status_message);
    field("createdAt", created_at);
    field("lastUpdatedAt", last_updated_at);
    field("ttlMs", ttl_ms);
    field("pollIntervalMs", poll_interval_ms);
    field("result", result);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// Tool calls that outlast a request: the `io.modelcontextprotocol/tasks` extension, or `tasks` in revision 2025-11-25.
/// `Tools::call` follows a task by itself. Use this to keep the id and come back later.
class Tasks : public Facade {
 public:
  explicit Tasks(std::shared_ptr<internal::Session> session) noexcept : Facade(std::move(session), Action::get_task) {}

  /// Calls a tool without waiting for its task to finish.
  Call<Task> start_async(std::string_view tool, Arguments arguments = {}, CallOptions options = {}) const;
  Task start(std::string_view tool, Arguments arguments = {}, CallOptions options = {}) const {
    return start_async(tool, std::move(arguments), std::move(options)).get();
  }

  /// Polls once.
  Call<Task> get_async(std::string_view id, CallOptions options = {}) const;
  Task get(std::string_view id, CallOptions options = {}) const { return get_async(id, std::move(options)).get(); }

  /// Follows a task to its result, answering its requests for input. Giving up on this call leaves the task running.
  Call<ToolResult> resume_async(std::string_view id, CallOptions options = {}) const;
  ToolResult resume(std::string_view id, CallOptions options = {}) const {
    return resume_async(id, std::move(options)).get();
  }

  /// Asks the server to stop a task.
  Call<void> cancel_async(std::string_view id, CallOptions options = {}) const;
  void cancel(std::string_view id, CallOptions options = {}) const { cancel_async(id, std::move(options)).get(); }
};

}  // namespace parley
