#pragma once

#include <initializer_list>

#include "cli/system.hpp"
#include "cli/text.hpp"
#include "parley/call.hpp"
#include "parley/secrets.hpp"

// All output goes through here, from any thread, and is made printable on the way.
namespace parley::cli {

enum class Style : std::uint8_t { plain, bold, dim, red, green, yellow };

/// Text in one style.
struct Span {
  Span(std::string content, Style look = Style::plain) : text(std::move(content)), style(look) {}
  Span(const char* content) : text(content) {}

  std::string text;
  Style style = Style::plain;
};
using Row = std::vector<Span>;

/// Names the secrets of the server, which are kept out of stderr from here on.
void set_secrets(const Secrets& secrets);
/// Those secrets. Stdout carries exact results, so whoever prints a report there redacts it first.
Secrets secrets();

/// While it lasts, what this thread prints is kept in it, and the thread has secrets of its own and no terminal.
class CapturedOutput {
 public:
  CapturedOutput();
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput();

  std::string out;
  std::string err;
  Secrets secrets;
};
bool output_is_captured();

/// Stdout can take no more.
struct OutputFailed {
  int error;
};

/// Writes to stdout, and ends the line unless the text did. Throws `OutputFailed`.
void print(const Row& spans);
/// Indented on a terminal, unless it is one of many.
void print_json(const Json& value, bool one_of_many = false);
/// Aligned under `headings` on a terminal, where with `clip` the last column is cut to fit. Otherwise only the rows,
/// with tabs between the cells.
void print_table(const std::vector<std::string>& headings, const std::vector<Row>& rows, bool clip = true);

/// Writes to stderr.
void tell(const Row& spans, bool end_line = true);
void warn(const std::string& message);

/// Draws a bar on stderr, if that is a terminal. Any other output, or `clear_progress`, removes it.
void show_progress(const Progress& progress);
void clear_progress();

}  // namespace parley::cli
