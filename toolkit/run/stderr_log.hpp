#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "parley/transport.hpp"

namespace parley::internal::run {

/// The end of what a server has written to stderr since `clear`. Every method is safe from any thread.
class StderrLog {
 public:
  void add(std::string_view text);
  void clear();
  [[nodiscard]] std::string text(const Secrets& secrets) const;

 private:
  mutable std::mutex mutex_;
  std::string tail_;
};

/// The same endpoint, with its stderr added to `log` as it is read. `on_stderr` would come too late to tell which step
/// the text belongs to.
Endpoint with_stderr_log(Endpoint endpoint, const std::shared_ptr<StderrLog>& log);

}  // namespace parley::internal::run
