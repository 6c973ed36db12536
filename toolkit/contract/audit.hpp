#pragma once

#include <mutex>
#include <set>

#include "parley/check.hpp"

namespace parley::internal::contract {

/// Collects findings from any thread, each once.
class FindingList {
 public:
  /// Findings quote the server, so `secrets` are kept out of them.
  explicit FindingList(const Secrets& secrets = {}) : secrets_(secrets) {}

  void add(std::string rule, std::string_view message);
  /// Leaves out the kinds that are the client's own trouble.
  void add(const Diagnostic& diagnostic);
  [[nodiscard]] std::vector<Finding> sorted() const;

 private:
  Secrets secrets_;
  mutable std::mutex mutex_;
  std::set<std::pair<std::string, std::string>> findings_;
};

/// Asks one connected server for everything harmless, declared or not, and holds the answers against what it declared.
void audit(const Client& client, const CheckOptions& options, CheckRun& run, FindingList& findings);

}  // namespace parley::internal::contract
