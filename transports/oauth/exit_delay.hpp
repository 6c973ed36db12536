#pragma once

namespace parley::internal {

/// While one exists, `exit` and the unloading of Parley wait for it. It covers the time in which the only copy of a
/// token is on its way from the issuer to the store. Safe from any thread.
class ExitDelay {
 public:
  ExitDelay();
  ExitDelay(const ExitDelay&) = delete;
  ExitDelay& operator=(const ExitDelay&) = delete;
  ~ExitDelay();
};

}  // namespace parley::internal
