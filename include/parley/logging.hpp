#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "parley/call.hpp"
#include "parley/facade.hpp"
#include "parley/subscription.hpp"

namespace parley {

/// The syslog severities, least severe first.
enum class LogLevel : std::uint8_t { debug, info, notice, warning, error, critical, alert, emergency };
constexpr std::array<std::string_view, 8> names(LogLevel /*any*/) {
  return {"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"};
}

/// One entry of the server's log.
struct LogMessage {
  std::optional<LogLevel> level{};  ///< Absent for a level that Parley does not know, which `extra` then keeps.
  std::optional<std::string> logger{};
  Json data = nullptr;
  Json meta{};
  Json extra{};
  std::string server{};  ///< The `ClientOptions::name` of the client that got it.

  void fields(auto& field) {
    field("level", level);
    field("logger", logger);
    field.defaulted("data", data);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// The `logging` capability.
class Logging : public Facade {
 public:
  using OnMessage = std::function<void(const LogMessage&)>;

  explicit Logging(std::shared_ptr<internal::Session> session) noexcept
      : Facade(std::move(session), Action::set_log_level) {}

  /// Asks for entries of this level and above, from now on and after any reconnect. A modern server sends none before.
  Call<void> set_level_async(LogLevel level, CallOptions options = {}) const;
  void set_level(LogLevel level, CallOptions options = {}) const { set_level_async(level, std::move(options)).get(); }

  /// Runs `on_message` for each entry, in order.
  Call<Subscription> watch_async(OnMessage on_message, SubscribeOptions options = {}) const;
  Subscription watch(OnMessage on_message, SubscribeOptions options = {}) const {
    return watch_async(std::move(on_message), std::move(options)).get();
  }
};

}  // namespace parley
