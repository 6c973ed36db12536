#pragma once

#include <windows.h>

#include <memory>

#include "transports/stdio/child.hpp"

namespace parley::internal {

struct HandleCloser {
  void operator()(HANDLE handle) const noexcept { ::CloseHandle(handle); }
};
using OwnedHandle = std::unique_ptr<void, HandleCloser>;

/// A process in a job of its own, and our ends of its pipes, which are overlapped.
struct Launched {
  OwnedHandle job;  ///< Closing it ends everything in it, even if it is the host's death that closes it.
  OwnedHandle process;
  OwnedHandle input;
  OwnedHandle output;
  OwnedHandle errors;
};

/// Starts a process with `CreateProcessW`. Boost's own launcher misquotes arguments. Throws `ConnectionError`.
Launched launch_process(const Command& command);

}  // namespace parley::internal
