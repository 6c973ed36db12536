#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "client/runtime/loop.hpp"

namespace boost::asio {
class io_context;
}

namespace parley::internal {

/// One thread that waits on behalf of every idle connection. It reads and parses nothing: its jobs only hand work on,
/// and must be quick. Safe from any thread.
class Reactor {
 public:
  /// From this many recent events on, a tick is long.
  static constexpr std::uint64_t many_events = 8;

  /// Keeps a wait going. Destroy it before any of its descriptors is closed.
  using Wait = std::shared_ptr<void>;

  Reactor();
  Reactor(const Reactor&) = delete;
  Reactor& operator=(const Reactor&) = delete;
  ~Reactor();

  /// Runs `job`, perhaps more than once or late, when a descriptor is ready or the time has come.
  [[nodiscard]] Wait wait_for_any(std::span<const Interest> interests, std::optional<TimePoint> time, const Job& job);
  /// Runs a job that looks for stalled work, in a millisecond or two. It comes later when much has happened since the
  /// last one: waking each millisecond takes a twentieth of a core from calls that follow each other closely.
  void after_tick(std::uint64_t recent_events, Job job);
  /// For waits that only Asio can do, such as for a process to exit. Its handlers are jobs like the others.
  [[nodiscard]] boost::asio::io_context& context();

  /// Joins the thread, and starts no other until `resume`.
  void stop();
  void resume();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace parley::internal
