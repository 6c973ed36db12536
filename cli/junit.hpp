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
/// The report could not be written, so no other is tried in its place.
struct ReportNotWritten : UsageError {
  using UsageError::UsageError;
};

/// Writes it to the file of `--junit`, if that was given.
void write_junit(const Invocation& given, const std::vector<ReportCase>& cases);

}  // namespace parley::cli
