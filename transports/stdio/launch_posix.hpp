#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "client/base/descriptor_posix.hpp"
#include "transports/stdio/child.hpp"

namespace parley::internal {

/// A process that leads a group of its own, and our ends of its pipes, which do not block.
struct Launched {
  pid_t pid = -1;
  Descriptor input;
  Descriptor output;
  Descriptor errors;
  /// While the child's end of its stdin is open here too, writing to a dead child cannot raise SIGPIPE.
  Descriptor input_reader;
};

/// Starts a process with `posix_spawn`. Boost's own launchers fork, which is slow in a large host and unsafe in one
/// with threads. Throws `ConnectionError`.
Launched launch_process(const Command& command);

}  // namespace parley::internal
