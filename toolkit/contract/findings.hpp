#pragma once

#include <map>
#include <mutex>

#include "parley/check.hpp"

namespace parley::internal::contract {

/// What a request is about, as findings name it: a tool, resource or prompt, or else its method.
std::string subject_of(std::string_view method, const Json& params);
/// The first few violations, in one sentence.
std::string violations_text(const std::vector<Violation>& violations);
/// Without a subject, only the message tells two faults apart. But a log on stdout is one fault, whatever it says.
inline bool is_told_by_message(const Finding& finding) { return finding.id == finding.rule && finding.rule != "noise"; }

/// Collects findings from any thread. Of those about one fault it keeps the first of the worst.
class FindingList {
 public:
  /// Findings quote the server, so `secrets` are kept out of them.
  explicit FindingList(const Secrets& secrets = {}) : secrets_(secrets) {}

  void add(Severity severity, std::string_view rule, std::string_view subject, std::string_view message);
  void add(const Finding& finding);
  /// Leaves out the kinds that are the client's own trouble.
  void add(const Diagnostic& diagnostic);
  /// Adds a result of the wrong shape, in place of what the client made of that result.
  void add_wrong_shape(Severity severity, std::string_view subject, std::string_view message);
  /// The worst first.
  [[nodiscard]] std::vector<Finding> sorted() const;

 private:
  Secrets secrets_;
  mutable std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Finding> findings_;
};

}  // namespace parley::internal::contract
