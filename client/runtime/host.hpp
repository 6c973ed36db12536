// What a guest in another program's process needs from the operating system.
#pragma once

#include <functional>
#include <thread>

namespace parley::internal {

/// Starts a thread that never takes one of the host's signals. Throws `std::system_error`.
std::thread start_thread(std::function<void()> body);

/// Has `action` run in the child of each `fork`, for as long as this code is loaded.
void on_fork_in_child(void (*action)()) noexcept;

}  // namespace parley::internal
