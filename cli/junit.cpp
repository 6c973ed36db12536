#include "cli/junit.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "parley/files.hpp"
#include "parley/paths.hpp"

namespace parley::cli {
namespace {

/// Viewers show an attribute on one line. The element holds the whole text.
constexpr std::size_t longest_attribute = 500;

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char character : printable(secrets().redact(text))) {
    constexpr std::string_view special = "&<>\"";
    constexpr std::array entities{"&amp;", "&lt;", "&gt;", "&quot;"};
    if (const std::size_t index = special.find(character); index != std::string_view::npos) {
      escaped += entities.at(index);
    } else {
      escaped += character;
    }
  }
  return escaped;
}

std::string attribute(const std::string& name, std::string_view value) {
  return ' ' + name + "=\"" + xml_text(one_line(secrets().redact(value), longest_attribute)) + '"';
}

bool holds_a_report(const std::string& path) { return first_character_of(path) == '<'; }

void write_report(const std::string& path, std::string_view command, const std::vector<ReportCase>& cases) {
  try {
    replace_file(path, junit_xml(command.empty() ? "parley" : "parley " + std::string(command), cases));
  } catch (const UsageError&) {
    std::error_code ignored;  // The error that is thrown says why.
    if (holds_a_report(path))
      std::filesystem::remove(std::filesystem::canonical(path_from_utf8(path), ignored), ignored);
    throw;
  }
}

ReportCase error_case(std::string_view command, std::string message) {
  return {.name = command.empty() ? "usage" : std::string(command), .failure = std::move(message), .is_error = true};
}

}  // namespace

std::string junit_xml(std::string_view suite, const std::vector<ReportCase>& cases) {
  const auto count = [&](const char* name, auto which) {
    return attribute(name, std::to_string(std::ranges::count_if(cases, which)));
  };
  const std::string totals =
      attribute("name", suite) + attribute("tests", std::to_string(cases.size())) +
      count("failures", [](const ReportCase& each) { return !each.failure.empty() && !each.is_error; }) +
      count("errors", &ReportCase::is_error);
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites" + totals + ">\n  <testsuite" + totals +
                    count("skipped", [](const ReportCase& each) { return !each.skipped.empty(); }) + ">\n";
  for (const ReportCase& each : cases) {
    xml += "    <testcase" + attribute("classname", suite) + attribute("name", each.name) +
           attribute("time", std::to_string(each.seconds)) + '>';
    if (const char* tag = each.is_error ? "error" : "failure"; !each.failure.empty())
      xml +=
          std::string("<") + tag + attribute("message", each.failure) + '>' + xml_text(each.failure) + "</" + tag + '>';
    if (!each.skipped.empty()) xml += "<skipped" + attribute("message", each.skipped) + "/>";
    if (!each.output.empty()) xml += "<system-out>" + xml_text(each.output) + "</system-out>";
    xml += "</testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

void write_junit(const Invocation& given, const std::vector<ReportCase>& cases) {
  if (!given.junit.empty()) write_report(given.junit, given.command->name, cases);
}

void begin_junit(const Invocation& given) {
  if (!is_device(given.junit)) write_junit(given, {error_case(given.command->name, "it did not finish")});
}

void write_error_junit(const std::string& path, std::string_view command) {
  const ReportCase error = error_case(command, error_report(current_error_json()));
  try {
    if (!path.empty()) write_report(path, command, {error});
  } catch (const UsageError& unwritten) {
    if (unwritten.what() != error.failure) warn(unwritten.what());
  }
}

bool is_report_or_new(const std::string& path) { return !holds_a_file(path) || holds_a_report(path); }

}  // namespace parley::cli
