#pragma once

#include "cli/invocation.hpp"

namespace parley::cli {

/// One test case of a report. It passed if it has neither a failure nor a reason to be skipped.
struct ReportCase {
  std::string name{};
  std::string failure{};
  bool is_error = false;  ///< The failure is that it could not be run.
  std::string skipped{};
  std::string output{};
  double seconds = 0;
};

/// A JUnit XML report, well-formed and without secrets whatever the texts hold.
std::string junit_xml(std::string_view suite, const std::vector<ReportCase>& cases);

// A report describes this run, so none from an earlier one is left, whatever goes wrong.

/// Writes it to the file of `--junit`, if that was given. If it cannot, it removes an old one and throws `UsageError`.
void write_junit(const Invocation& given, const std::vector<ReportCase>& cases);
/// Writes one that says that the run did not finish, which is what remains if the process is killed.
void begin_junit(const Invocation& given);
/// Writes one that holds the `Error` that is being handled. A failure to write must not hide that, so it only warns.
void write_error_junit(const std::string& path, std::string_view command);
/// Whether a report may go here although the command line is faulty, and may have meant the file as an input.
bool is_report_or_new(const std::string& path);

}  // namespace parley::cli
