#include "cli/console.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace parley::cli {
namespace {

std::mutex console_mutex;
bool bar_showing = false;
thread_local CapturedOutput* capture = nullptr;

/// Never destroyed, because a callback may still print while the process exits.
Secrets& server_secrets() {
  static auto* const known = new Secrets();
  return capture != nullptr ? capture->secrets : *known;
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool takes_escapes(Stream stream) { return capture == nullptr && is_terminal(stream) && variable("TERM") != "dumb"; }

bool put(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

std::string rendered(const Row& spans, Stream stream, bool end_line) {
  constexpr std::array codes{"", "\x1b[1m", "\x1b[2m", "\x1b[31m", "\x1b[32m", "\x1b[33m"};
  const bool colour = variable("NO_COLOR").empty() && takes_escapes(stream);
  std::string text;
  for (const auto& [content, style] : spans) {
    const bool styled = colour && style != Style::plain;
    text.append(styled ? codes[static_cast<std::size_t>(style)] : "")
        .append(printable(stream == Stream::err ? secrets().redact(content) : content))
        .append(styled ? "\x1b[0m" : "");
  }
  if (end_line && !text.ends_with('\n')) text += '\n';
  return text;
}

bool write_to(std::FILE* file, std::string_view text, bool is_bar = false) {
  if (capture != nullptr) {
    (file == stdout ? capture->out : capture->err).append(text);
    return true;
  }
  const std::lock_guard lock(console_mutex);
  if (std::exchange(bar_showing, is_bar)) put(stderr, "\r\x1b[K");
  return put(file, text);
}

}  // namespace

CapturedOutput::CapturedOutput() { capture = this; }

CapturedOutput::~CapturedOutput() { capture = nullptr; }

bool output_is_captured() { return capture != nullptr; }

void set_secrets(const Secrets& secrets) {
  const std::lock_guard lock(console_mutex);
  server_secrets() = secrets;
}

Secrets secrets() {
  const std::lock_guard lock(console_mutex);
  return server_secrets();
}

void print(const Row& spans) {
  if (!write_to(stdout, rendered(spans, Stream::out, true))) throw OutputFailed{errno};
}

void print_json(const Json& value, bool one_of_many) {
  print({value.dump({.indent = !one_of_many && is_terminal(Stream::out) ? 2U : 0U})});
}

void print_table(const std::vector<std::string>& headings, const std::vector<Row>& rows, bool clip) {
  // One long cell pushes only its own row aside.
  constexpr std::size_t widest = 60;
  constexpr std::size_t least_room = 20;
  if (rows.empty()) return;
  const bool aligned = is_terminal(Stream::out);
  std::vector<Row> all(aligned && !headings.empty() ? 1 : 0);
  for (const std::string& heading : headings)
    if (aligned) all.front().emplace_back(heading, Style::dim);
  all.insert(all.end(), rows.begin(), rows.end());

  std::vector<std::size_t> widths(all.front().size());
  for (Row& row : all) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column].text = one_line(row[column].text);
      widths[column] = std::max(widths[column], std::min(widest, columns_of(row[column].text)));
    }
  }
  const std::size_t screen = terminal_width(Stream::out) - (capture != nullptr ? 2 : 0);  // It will be indented.
  Row spans;
  for (Row& row : all) {
    std::size_t used = 0;
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      const std::size_t own = columns_of(row[column].text);
      const std::size_t padding = std::max(widths[column], own) - own + 2;
      spans.insert(spans.end(), {row[column], aligned ? std::string(padding, ' ') : "\t"});
      used += own + padding;
    }
    if (aligned && clip) row.back().text = one_line(row.back().text, std::max(screen, used + least_room) - used);
    spans.insert(spans.end(), {row.back(), "\n"});
  }
  print(spans);
}

void tell(const Row& spans, bool end_line) { write_to(stderr, rendered(spans, Stream::err, end_line)); }

void warn(const std::string& message) { tell({{"warning: ", Style::yellow}, message}); }

void show_progress(const Progress& progress) {
  if (!takes_escapes(Stream::err)) return;
  constexpr std::size_t cells = 24;
  std::array<char, 32> amount{};
  std::string bar;
  if (const double share = progress.progress / progress.total.value_or(0); share >= 0 && progress.total > 0) {
    const auto full = static_cast<std::size_t>(std::min(share, 1.0) * cells);
    bar = '[' + std::string(full, '#') + std::string(cells - full, '-') + "] ";
    std::snprintf(amount.data(), amount.size(), "%3.0f%% ", std::min(share, 1.0) * 100);
  } else {
    std::snprintf(amount.data(), amount.size(), "%g done ", progress.progress);
  }
  write_to(
      stderr,
      one_line(bar + amount.data() + secrets().redact(progress.message.value_or("")), terminal_width(Stream::err) - 1),
      true);
}

void clear_progress() { write_to(stderr, ""); }

}  // namespace parley::cli
