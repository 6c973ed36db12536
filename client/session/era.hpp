#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/protocol/envelope.hpp"
#include "client/runtime/async.hpp"
#include "parley/logging.hpp"
#include "parley/server.hpp"
#include "parley/tasks.hpp"

namespace parley::internal {

class Channel;
class Operation;
class Session;
class Subscriber;

/// Everything that the legacy and the modern revisions do differently, apart from method names and capabilities, which
/// are in the method table. An era has no state.
class Era {
 public:
  /// Whether a connection holds nothing that is lost when the server restarts, and the server sends no requests.
  [[nodiscard]] virtual bool stateless() const noexcept = 0;
  /// Adds to the client's capabilities the transport's extensions, and those that it shares with this server.
  virtual void declare_extensions(ServerDescription& server, Json extensions) const = 0;
  /// What every request's `_meta` carries.
  [[nodiscard]] virtual RequestMeta request_meta(const ServerDescription& server, const Implementation& client,
                                                 std::optional<LogLevel> level) const = 0;
  /// The HTTP headers that mirror a request. `subject` is the name or URI that it acts on.
  [[nodiscard]] virtual Headers routing_headers(std::string_view method,
                                                std::optional<std::string_view> subject) const = 0;

  /// Negotiation has succeeded.
  virtual void confirm(Channel& channel) const = 0;
  virtual void roots_changed(Channel& channel) const = 0;
  /// Tells the server the level, unless each request does.
  virtual Async<> announce_log_level(Operation& operation, LogLevel level) const = 0;

  /// Makes the server send a subscriber's events, and undoes that.
  virtual Async<> subscribe(Operation& operation, Subscriber& subscriber) const = 0;
  virtual void unsubscribe(Session& session, Subscriber& subscriber) const = 0;

  /// Whether calling a tool depends on its definition.
  [[nodiscard]] virtual bool needs_tool_definition(const Session& session) const = 0;
  /// Whether a tool's `x-mcp-header` annotations count.
  [[nodiscard]] virtual bool mirrors_arguments(const Session& session) const = 0;
  /// The further parameters of a tool call that should run as a task.
  [[nodiscard]] virtual Json task_params() const = 0;
  /// The task that a tool call's result announces, if it does.
  [[nodiscard]] virtual const Json* created_task(const Json& result) const = 0;
  [[nodiscard]] virtual Task read_task(const Operation& operation, Json task) const = 0;
  /// Waits for a task's result, answering its requests for input.
  virtual Async<Json> follow_task(Operation& operation, std::string id, std::optional<Task> known) const = 0;

 protected:
  ~Era() = default;
};

const Era& legacy_era() noexcept;
const Era& modern_era() noexcept;
inline const Era& era_of(Revision revision) noexcept { return is_modern(revision) ? modern_era() : legacy_era(); }

}  // namespace parley::internal
