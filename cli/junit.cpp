#include "cli/junit.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/text.hpp"

namespace parley::cli {
namespace {

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text))
    escaped += c == '&'   ? "&amp;"
               : c == '<' ? "&lt;"
               : c == '>' ? "&gt;"
               : c == '"' ? "&quot;"
                          : std::string_view(&c, 1);
  return escaped;
}

std::string attribute(const std::string& name, std::string_view value) {
  return ' ' + name + "=\"" + xml_text(one_line(value, 500)) + '"';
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
  if (!given.junit.empty()) write_output(given.junit, junit_xml("parley " + std::string(given.command->name), cases));
}

}  // namespace parley::cli
