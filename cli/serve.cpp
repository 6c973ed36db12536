// The command that is a server on stdio, for a client in any language.
#include <chrono>
#include <iostream>
#include <thread>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "parley/files.hpp"
#include "parley/meta_keys.hpp"
#include "parley/relay.hpp"
#include "parley/testing/snapshot_server.hpp"

namespace parley::cli {
namespace {

Endpoint served_file(const Invocation& given) {
  const std::string& path = given.operands.front();
  const std::string text = read_whole_file(path);
  return reading(path, [&] {
    // A recording starts with its key, and may hold a snapshot further on.
    if (text.find(R"("parleyRecording")") < text.find(R"("parleySnapshot")")) {
      if (given.revision)
        throw UsageError("--revision is for a contract; a recording speaks the one that it was made in");
      return replay(Recording::parse(text), {.ignored_arguments = given.ignored_arguments});
    }
    if (!given.ignored_arguments.empty()) throw UsageError("--ignore-argument is for a recording, and this is not one");
    Snapshot contract = Snapshot::parse(text);
    if (given.revision) {
      contract.revision = *given.revision;
      contract.oldest_revision = given.revision;
    }
    return testing::fake_server(contract).endpoint();
  });
}

/// Keeps the file of `--record` up to date, since many clients end their server with SIGKILL.
class RecordingFile {
 public:
  explicit RecordingFile(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] Endpoint recorded(const Endpoint& endpoint) const {
    return path_.empty() ? endpoint : record(endpoint, recording_);
  }
  void note_message() noexcept { answered_ = unsaved_ = !path_.empty(); }

  /// A server that never answered replaces no earlier recording.
  void finish() {
    if (std::exchange(answered_, false)) recording_.save(path_);
  }

  /// Each save writes the whole file. A short recording is saved each time, and a long one for a tenth of the time.
  void save_if_due() {
    constexpr std::chrono::milliseconds unnoticed(500);
    constexpr int rest_per_save = 9;
    const auto start = std::chrono::steady_clock::now();
    if (!unsaved_ || start < due_ || is_device(path_)) return;
    recording_.save(path_);
    unsaved_ = false;
    const auto end = std::chrono::steady_clock::now();
    spent_ += end - start;
    if (spent_ > unnoticed) due_ = end + (end - start) * rest_per_save;
  }

 private:
  std::string path_;
  Recording recording_;
  bool answered_ = false;
  bool unsaved_ = false;
  std::chrono::steady_clock::duration spent_{};
  std::chrono::steady_clock::time_point due_;
};

constexpr std::string_view own_request_id = "parley-serve-discover";

/// A modern client may ask `server/discover` of one process and work with another. A replay must answer both, so the
/// second process asks it too.
void record_discovery(const Relay& relay, const std::string& first_line) {
  try {
    const Json first = Json::parse(first_line);
    const Json& meta = first["params"]["_meta"];
    if (!meta.contains(meta_key::revision) || first["method"] == "server/discover") return;
    Json own_meta;
    for (const std::string_view key : {meta_key::revision, meta_key::client_info, meta_key::client_capabilities})
      if (meta.contains(key)) own_meta.set(key, meta[key]);
    relay.send(Json{
        {"jsonrpc", "2.0"}, {"id", own_request_id}, {"method", "server/discover"}, {"params", {{"_meta", own_meta}}}}
                   .dump());
  } catch (const ParseError&) {
    // The relay answers that.
  }
}

bool answers_own_request(const std::string& message) {
  return message.find(own_request_id) != std::string::npos && Json::parse(message)["id"] == Json(own_request_id);
}

void relay_stdin(const std::weak_ptr<Relay>& weak, bool trace, bool recording) {
  // Long enough for a slow server to start and answer what was piped in.
  constexpr std::chrono::seconds longest_wait(10);
  bool first = true;
  for (std::string line; std::getline(std::cin, line);) {
    const std::shared_ptr relay = weak.lock();
    if (!relay) return;
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    if (trace) tell({{"> ", Style::dim}, line});
    if (std::exchange(first, false) && recording) record_discovery(*relay, line);
    relay->send(std::move(line));
  }
  if (const std::shared_ptr relay = weak.lock()) relay->close(longest_wait);
}

}  // namespace

Exit serve_command(const Invocation& given, Target& /*recording_target*/) {
  if (given.operands.empty() == (given.targets() == 0))
    throw UsageError("serve takes either FILE, a contract or a recording, or a server");
  if (given.revision && given.operands.empty())
    throw UsageError("--revision is for a contract; with a server, the client chooses");
  Invocation unrecorded = given;
  unrecorded.record.clear();
  // The client chose this process's environment, and meant it for the server.
  if (!given.program.empty()) unrecorded.inherit_env = true;
  Target target(unrecorded);
  RecordingFile file(given.record);
  const Endpoint endpoint = file.recorded(given.operands.empty() ? target.endpoint() : served_file(given));

  const std::stop_token stop = interruption();
  const auto relay = std::make_shared<Relay>(endpoint);
  const std::stop_callback on_stop(stop, [&] { relay->close(); });
  // Nothing can end a read of stdin, so this thread is left to the process's exit.
  std::cin.tie(nullptr);
  std::thread(relay_stdin, std::weak_ptr(relay), given.trace, !given.record.empty()).detach();

  RedactingStream server_output(endpoint.secrets);
  constexpr std::chrono::milliseconds idle_check(200);
  while (true) {
    const std::optional<RelayEvent> event = relay->next(idle_check);
    if (!event) {
      file.save_if_due();
    } else if (event->kind == RelayEvent::Kind::message) {
      // Saved first, because the client may act on its last answer at once.
      file.note_message();
      file.save_if_due();
      if (answers_own_request(event->text)) continue;
      if (given.trace) tell({{"< ", Style::dim}, event->text});
      try {
        print({event->text});
      } catch (const OutputFailed&) {
        relay->close();  // The client has gone.
      }
    } else if (event->kind == RelayEvent::Kind::server_output) {
      tell({server_output.push(event->text)}, false);
    } else if (event->kind == RelayEvent::Kind::problem) {
      warn(event->text);
    } else {
      tell({server_output.finish()}, false);
      file.finish();
      if (event->error) std::rethrow_exception(event->error);
      return Exit::success;
    }
  }
}

}  // namespace parley::cli
