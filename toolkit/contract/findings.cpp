#include "toolkit/contract/findings.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "toolkit/contract/schema_diff.hpp"

namespace parley::internal::contract {

std::string subject_of(std::string_view method, const Json& params) {
  if (method == "tools/call") return member_path("tools", params["name"].string_or({}));
  if (method == "prompts/get") return member_path("prompts", params["name"].string_or({}));
  if (method == "resources/read") return member_path("resources", params["uri"].string_or({}));
  return std::string(method);
}

std::string violations_text(const std::vector<Violation>& violations) {
  constexpr std::size_t most = 3;  // One mistake in a loop repeats for every entry.
  std::vector<std::string> parts;
  for (const auto& [pointer, message] : std::span(violations).first(std::min(violations.size(), most)))
    parts.push_back(concat(pointer.empty() ? "it" : pointer, " ", message));
  if (violations.size() > most) parts.emplace_back("and more");
  return join(parts, "; ");
}

void FindingList::add(Severity severity, std::string_view rule, std::string_view subject, std::string_view message) {
  add(Finding{.rule = std::string(rule),
              .message = secrets_.redact(message),
              .severity = severity,
              .id = concat(rule, subject.empty() ? "" : ":", secrets_.redact(subject))});
}

void FindingList::add(const Finding& finding) {
  const auto rank = [](const Finding& each) { return std::pair(!each.accepted, each.severity); };
  const std::lock_guard lock(mutex_);
  Finding& kept =
      findings_.try_emplace({finding.id, is_told_by_message(finding) ? finding.message : ""}, finding).first->second;
  if (rank(finding) > rank(kept)) kept = finding;
}

void FindingList::add(const Diagnostic& diagnostic) {
  using enum DiagnosticKind;
  const DiagnosticKind kind = diagnostic.kind;
  if (kind == handler_failed || kind == callbacks_dropped) return;
  // The Python SDK sends a tool's log entries without declaring `logging`, which a server's author cannot change.
  const bool is_log =
      kind == undeclared_notification && diagnostic.message.find("notifications/message") != std::string::npos;
  add(is_log || kind == unchecked_schema || kind == transport ? Severity::warning : Severity::error,
      from_json<std::string>(to_json(kind)), {}, diagnostic.message);
}

void FindingList::add_wrong_shape(Severity severity, std::string_view subject, std::string_view message) {
  add(severity, "invalid_result", subject, message);
  if (severity != Severity::error) return;
  const std::string failure = "request_failed:" + secrets_.redact(subject);
  const std::lock_guard lock(mutex_);
  std::erase_if(findings_,
                [&](const auto& entry) { return entry.second.id == failure || entry.second.id == "malformed_field"; });
}

std::vector<Finding> FindingList::sorted() const {
  const std::lock_guard lock(mutex_);
  std::vector<Finding> list;
  list.reserve(findings_.size());
  for (const auto& entry : findings_) list.push_back(entry.second);
  std::ranges::stable_sort(list, std::greater(), &Finding::severity);
  return list;
}

}  // namespace parley::internal::contract
