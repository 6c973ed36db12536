// The commands for the Events extension.
#include "parley/events.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/lookup.hpp"
#include "cli/values.hpp"
#include "parley/files.hpp"

namespace parley::cli {
namespace {

/// Where a subscription has got to. The file names the subscription too, since a cursor means nothing to another.
class CursorFile {
 public:
  CursorFile(std::string path, const std::string& event, const Json& arguments)
      : path_(std::move(path)), content_{{"parleyCursor", 1}, {"event", event}, {"arguments", arguments}} {}

  [[nodiscard]] Cursor load() const {
    if (!holds_a_file(path_)) return std::nullopt;
    Json stored = reading(path_, [&] { return parse_object(read_input(path_)); });
    const Json cursor = stored["cursor"];
    if (!cursor.is_string() || stored.erase("cursor") != content_)
      throw UsageError(path_ + " does not hold a cursor for this event with these arguments");
    return std::string(cursor.as_string());
  }
  void save(const std::string& cursor) const {
    replace_file(path_, Json(content_).set("cursor", cursor).dump() + '\n');
  }

 private:
  std::string path_;
  Json content_;
};

/// Prints events from the subscription's callbacks, so that a slow stdout holds the server back and loses nothing.
class EventPrinter {
 public:
  EventPrinter(const Invocation& given, std::optional<CursorFile> file)
      : json_(given.json), count_(given.count), file_(std::move(file)) {}

  void event(const Event& event) {
    step([&] {
      // The cursor must not pass an event that was never shown.
      over_ = enough();
      if (over_) return;
      if (json_) {
        print_json(to_json(event), true);
      } else {
        print({{one_line(event.timestamp) + ' ', Style::dim},
               {one_line(event.name) + ' ', Style::bold},
               event.data.dump()});
      }
      ++shown_;
    });
  }
  void cursor(const std::string& position) {
    step([&] {
      if (file_) file_->save(position);
      over_ = enough();
    });
  }
  void end(const SubscriptionEnd& end) {
    step([&] {
      if (end.reason == SubscriptionEnd::Reason::connection_lost) {
        warn(end.message + "; trying again");
        return;
      }
      if (end.error) std::rethrow_exception(end.error);
      throw ConnectionError("the subscription ended: " + end.message);
    });
  }

  /// Returns after `--count` events.
  void wait() {
    // The cursor after the last event is right behind it, unless this type of event has none.
    constexpr std::chrono::seconds longest_wait_for_cursor{1};
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, interruption(), [&] { return over_ || enough(); }))
      throw CancelledError("stopped listening");
    if (file_) changed_.wait_for(lock, longest_wait_for_cursor, [&] { return over_; });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  [[nodiscard]] bool enough() const { return count_ != 0 && shown_ == count_; }

  void step(const std::function<void()>& action) {
    const std::lock_guard lock(mutex_);
    try {
      if (!over_) action();
    } catch (...) {
      failure_ = std::current_exception();
      over_ = true;
    }
    changed_.notify_all();
  }

  const bool json_;
  const std::size_t count_;
  const std::optional<CursorFile> file_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t shown_ = 0;
  bool over_ = false;
  std::exception_ptr failure_;
};

EventType event_type_called(const Events& events, const std::string& name) {
  std::vector<std::string> known;
  for (const EventType& type : events.list(request_options())) {
    if (type.name == name) return type;
    known.push_back(type.name);
  }
  throw UsageError("the server has no event " + brief(name) + "." + suggestion(name, known));
}

}  // namespace

Exit events_command(const Invocation& given, Target& target) {
  const std::vector<EventType> types = Events(target.connect()).list(request_options());
  if (given.json) {
    print_json({{"events", to_json(types)}});
    return Exit::success;
  }
  std::vector<Row> rows;
  rows.reserve(types.size());
  for (const EventType& type : types) {
    std::string delivery;
    for (const std::string& mode : type.delivery) delivery.append(delivery.empty() ? "" : " ").append(mode);
    rows.push_back(
        {{type.name, Style::bold}, arguments_of(type.input_schema), delivery, type.description.value_or("")});
  }
  print_table({"EVENT", "ARGUMENTS", "DELIVERY", "DESCRIPTION"}, rows);
  if (rows.empty()) tell({"The server has no events."});
  return Exit::success;
}

Exit listen_command(const Invocation& given, Target& target) {
  const Events events(target.connect());
  const EventType type = event_type_called(events, given.operands.front());
  const Json arguments = with_assignments({}, std::span(given.operands).subspan(1), type.input_schema);
  std::optional<CursorFile> file;
  if (!given.cursor_file.empty()) file.emplace(given.cursor_file, type.name, arguments);

  EventPrinter printer(given, file);
  EventOptions options{.cursor = file ? file->load() : std::nullopt,
                       .on_cursor = [&](const std::string& cursor) { printer.cursor(cursor); },
                       .on_gap = [](EventGap /*why*/) { warn("there is a gap here: events may be missing"); },
                       .on_error = [](const RpcError& error) { warn(error.what()); },
                       .on_end = [&](const SubscriptionEnd& end) { printer.end(end); },
                       .call = request_options()};
  // A poll has one cursor for all of its events, and the last one shown must have its own.
  if (file && given.count != 0) options.max_events = 1;
  const Subscription subscription = events.subscribe(
      type.name, arguments, [&](const Event& event) { printer.event(event); }, options);
  tell({{"Listening for " + one_line(type.name) + ". Ctrl-C stops.", Style::dim}});
  printer.wait();
  return Exit::success;
}

}  // namespace parley::cli
