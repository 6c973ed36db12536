// The recording file format.
#include "parley/recording.hpp"

#include <algorithm>

#include "client/base/utf8.hpp"
#include "toolkit/contract/files.hpp"
#include "toolkit/replay/script.hpp"

namespace parley {
namespace internal {
namespace {

constexpr std::string_view recording_format_key = "parleyRecording";

RecordedEvent read_event(const Json& line) {
  if (!line["connection"].fits_uint()) throw UsageError("it needs a \"connection\" number");
  const auto key =
      std::ranges::find_if(RecordedEvent::keys, [&](std::string_view each) { return line.contains(each); });
  if (key == RecordedEvent::keys.end()) throw UsageError("it needs one of these members: " + join(RecordedEvent::keys));
  const auto kind = static_cast<RecordedEvent::Kind>(key - RecordedEvent::keys.begin());
  const JsonType expected = kind == RecordedEvent::Kind::text ? JsonType::string : JsonType::object;
  if (line[*key].type() != expected) throw UsageError(concat("\"", *key, "\" must be ", describe(expected)));
  return {line["connection"].as_uint(), kind, line[*key]};
}

}  // namespace
}  // namespace internal

Recording::Recording() : log_(std::make_shared<internal::EventLog>()) {}

std::vector<RecordedRequest> Recording::requests() const {
  const std::lock_guard lock(log_->mutex);
  std::vector<RecordedRequest> requests;
  for (const internal::ReplayScript& script : internal::scripts_from(log_->events, {}))
    for (const internal::RecordedExchange& exchange : script.exchanges)
      if (exchange.message.contains("id")) requests.push_back({exchange.message, exchange.reply});
  return requests;
}

std::string Recording::dump() const {
  const std::lock_guard lock(log_->mutex);
  std::string text = Json{{internal::recording_format_key, 1}, {"http", log_->http}}.dump() + '\n';
  for (const auto& [connection, kind, value] : log_->events)
    text += Json{{"connection", connection}, {internal::RecordedEvent::keys[static_cast<std::size_t>(kind)], value}}
                .dump() +
            '\n';
  return text;
}

Recording Recording::parse(std::string_view text) {
  using namespace internal;
  Recording recording;
  EventLog& log = *recording.log_;
  bool has_header = false;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::size_t start = line.find_first_not_of(" \t\r");
    if (start == std::string_view::npos || line.substr(start, 2) == "//") continue;
    try {
      const Json json =
          Json::parse(line, {.relaxed = true, .max_depth = ParseOptions().max_depth + 1, .unique_keys = true});
      if (std::exchange(has_header, true)) {
        log.connections = std::max(log.connections, log.events.emplace_back(read_event(json)).connection);
      } else {
        require_format(json, recording_format_key, "recording");
        log.http = json["http"] == true;
      }
    } catch (const ParseError& error) {
      const std::string_view message = error.what();
      throw ParseError(concat(message.substr(message.find(": ") + 2), " (a recording has one JSON value a line)"),
                       number, error.column());
    } catch (const UsageError& error) {
      throw UsageError(concat("line ", std::to_string(number), ": ", error.what()));
    }
  }
  if (!has_header) throw UsageError("this is not a recording: it is empty");
  return recording;
}

void Recording::save(const std::string& path) const { replace_file(path, dump()); }

Recording Recording::load(const std::string& path) { return internal::load_stored<Recording>(path); }

}  // namespace parley
