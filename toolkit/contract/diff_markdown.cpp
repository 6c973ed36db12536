// A diff as a comment on a pull request. A server's words stand only in code, where they cannot link, mention or
// format.
#include <algorithm>
#include <map>

#include "client/base/text.hpp"
#include "parley/diff.hpp"

namespace parley {
namespace internal::contract {
namespace {

// https://spec.commonmark.org/0.31.2/#code-spans
std::string code_span(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  std::size_t longest_run = 0;
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
  }
  const std::string fence(longest_run + 1, '`');
  const std::string_view padding = longest_run == 0 ? "" : " ";
  return concat(fence, padding, text, padding, fence);
}

/// The text as it is, up to the first word that could mean something to Markdown, and from there as code.
std::string inert_text(std::string_view text) {
  constexpr std::string_view markup = "\\`*_{}[]<>#!|~&@$/\"+=\r\n\t.";
  std::size_t odd = text.find_first_of(markup);
  // A full stop within a word could make a link, as in "www.example.com".
  while (odd != std::string_view::npos && text[odd] == '.' && (odd + 1 == text.size() || text[odd + 1] == ' '))
    odd = text.find_first_of(markup, odd + 1);
  if (odd == std::string_view::npos) return std::string(text);
  const std::size_t word = text.rfind(' ', odd) + 1;
  return concat(text.substr(0, word), code_span(std::string(text.substr(word))));
}

/// The sign in front of each line also keeps it from ending the block.
std::string signed_lines(const std::optional<std::string>& text, std::string_view sign) {
  if (!text) return {};
  std::string lines = concat("  ", sign, " ");
  for (std::size_t at = 0; at < text->size(); ++at) {
    const char letter = (*text)[at];
    if (text->compare(at, 2, "\r\n") == 0) continue;
    lines += letter == '\n' || letter == '\r' ? concat("\n  ", sign, " ") : std::string(1, letter);
  }
  return lines + '\n';
}

std::string markdown_row(const Change& change) {
  const bool is_prose = change.old_text || change.new_text;
  // The message starts with the name of the field, and goes on with what the block shows in full.
  const std::string message =
      is_prose ? concat("the ", change.message.substr(0, change.message.find(' ')), " changed") : change.message;
  std::string row = concat("- ", code_span(change.path), ": ", inert_text(message));
  if (change.accepted) row += concat(". **Accepted:** ", inert_text(*change.accepted));
  if (!is_prose) return row + '\n';
  return concat(row, "\n  ```diff\n", signed_lines(change.old_text, "-"), signed_lines(change.new_text, "+"),
                "  ```\n");
}

/// The tool, resource, template or prompt that a path is in, or else the server.
std::string group_heading(std::string_view path) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> lists{
      {{"tools", "Tool"}, {"resources", "Resource"}, {"templates", "Template"}, {"prompts", "Prompt"}}};
  for (const auto& [list, noun] : lists) {
    if (!path.starts_with(list) || path.size() < list.size() + 2) continue;
    const bool quoted = path[list.size()] == '[';
    const std::string_view rest = path.substr(list.size() + (quoted ? 2 : 1));
    std::size_t end = 0;
    while (end < rest.size() && rest[end] != (quoted ? '"' : '.')) end += rest[end] == '\\' ? 2U : 1U;
    return concat(noun, " ", code_span(std::string(rest.substr(0, end))));
  }
  return "The server";
}

/// The changes of one class.
struct Section {
  std::size_t count = 0;
  std::map<std::string, std::string> rows_by_heading{};

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [heading, rows] : rows_by_heading) all += concat("\n#### ", heading, "\n\n", rows);
    return all;
  }
};

}  // namespace
}  // namespace internal::contract

std::string Diff::markdown() const {
  using namespace internal;
  using namespace internal::contract;
  std::map<Impact, Section> open;
  Section waived;
  for (const Change& change : changes) {
    Section& section = change.accepted && change.impact != Impact::safe ? waived : open[change.impact];
    ++section.count;
    section.rows_by_heading[group_heading(change.path)] += markdown_row(change);
  }
  const Section& breaking = open[Impact::breaking];
  const Section& review = open[Impact::review];
  const Section& safe = open[Impact::safe];

  std::string page = "## Changes to the contract\n\n";
  if (changes.empty()) {
    page += "No changes.\n";
  } else {
    page += concat(std::to_string(breaking.count), " breaking, ", std::to_string(review.count), " to review, ",
                   waived.count == 0 ? "" : std::to_string(waived.count) + " accepted, ", std::to_string(safe.count),
                   " safe.\n");
  }
  if (breaking.count != 0) page += "\n### Breaking\n" + breaking.text();
  if (review.count != 0) page += "\n### Needs review\n" + review.text();
  if (waived.count != 0) page += "\n### Accepted\n" + waived.text();
  if (!stale_waivers.empty()) page += "\n### Stale waivers\n\n";
  for (const Waiver& waiver : stale_waivers) page += concat("- ", code_span(waiver.id), " matches no change\n");
  if (safe.count != 0)
    page += concat("\n<details>\n<summary>Safe (", std::to_string(safe.count), ")</summary>\n", safe.text(),
                   "\n</details>\n");
  return page;
}

}  // namespace parley
