#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/runtime/loop.hpp"
#include "parley/spawn.hpp"

namespace parley::internal {

/// What to run.
struct Command {
  std::string program;
  std::vector<std::string> arguments;
  SpawnOptions options;
};

/// How a process ended. Both are absent if the host took the status away, by ignoring SIGCHLD.
struct ExitStatus {
  std::optional<int> code{};
  std::optional<int> signal{};
};

/// A process, its descendants and its three pipes, as each operating system does them. Use it only on the loop.
class Child {
 public:
  enum class Stream : std::uint8_t { out, err };

  /// Gets no event after the child is abandoned, and must not abandon it from inside one.
  class Events {
   public:
    virtual void on_output(Stream stream, std::string_view bytes) = 0;
    virtual void on_output_end(Stream stream) = 0;
    virtual void on_writable() = 0;
    virtual void on_exit(ExitStatus status) = 0;

   protected:
    ~Events() = default;
  };

  /// Kills whatever is left. The object itself lasts until the process has been reaped.
  struct Abandon {
    std::shared_ptr<Child> shared;
    void operator()(Child* child) const noexcept { child->abandon(); }
  };
  using Owner = std::unique_ptr<Child, Abandon>;

  /// Throws `ConnectionError` if the program cannot be started.
  static Owner launch(Loop& loop, const Command& command, Events& events);
  virtual ~Child() = default;

  /// Takes as many bytes as it can without blocking. If that is not all, `on_writable` follows.
  virtual std::size_t write(std::string_view bytes) = 0;
  /// Whether written bytes are still in the pipe. False where the system cannot tell.
  [[nodiscard]] virtual bool has_unread_input() const { return false; }
  virtual void close_input() = 0;
  /// Reads what is in the pipes now and ends both streams, even if a descendant keeps them open.
  virtual void stop_reading() = 0;

  /// These act on the process and its descendants.
  [[nodiscard]] virtual bool any_alive() = 0;
  virtual void ask_to_stop() = 0;
  virtual void kill() = 0;

 private:
  virtual void abandon() noexcept = 0;
};

}  // namespace parley::internal
