#include "cli/junit.hpp"

#include <algorithm>
#include <array>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "parley/files.hpp"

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
  if (given.junit.empty()) return;
  try {
    replace_file(given.junit, junit_xml("parley " + std::string(given.command->name), cases));
  } catch (const UsageError& error) {
    throw ReportNotWritten(error.what());
  }
}

}  // namespace parley::cli
