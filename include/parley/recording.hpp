#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "parley/transport.hpp"

namespace parley {

namespace internal {
struct EventLog;
}

/// What is kept out of a recording, besides `Endpoint::secrets`. Headers, the environment, the command line and stderr
/// never go in.
struct RecordOptions {
  /// Replaced by "[redacted]" wherever a message holds them. `record` refuses one that `Secrets::add` would.
  std::vector<std::string> secrets{};
  /// Also replace bearer tokens, and strings under names such as `password` or `api_key`.
  bool detect_secrets = true;
};

/// How a replay matches requests.
struct ReplayOptions {
  /// Names that do not count at any depth of a tool's or prompt's arguments, such as "timestamp".
  std::vector<std::string> ignored_arguments{};
};

/// A request in a recording, and the server's reply, which is null if there was none. Both are whole messages.
struct RecordedRequest {
  Json request{};
  Json reply = nullptr;
};

/// The messages of one or more connections, held in memory. Copies share them, and every method is safe from any
/// thread.
class Recording {
 public:
  Recording();

  /// The client's requests so far, connection by connection.
  [[nodiscard]] std::vector<RecordedRequest> requests() const;

  /// Versioned text, with one JSON value a line.
  [[nodiscard]] std::string dump() const;
  /// Reads that text, which may have gained a byte order mark, blank lines or `//` lines. Throws `UsageError`.
  static Recording parse(std::string_view text);

  /// The same, with a file. Both throw a `UsageError` that names it, and a `save` that fails leaves the old file.
  void save(const std::string& path) const;
  static Recording load(const std::string& path);

 private:
  friend Endpoint record(Endpoint endpoint, const Recording& recording, RecordOptions options);
  friend Endpoint replay(const Recording& recording, const ReplayOptions& options);
  std::shared_ptr<internal::EventLog> log_;
};

/// The same endpoint, with all that passes added to `recording`.
Endpoint record(Endpoint endpoint, const Recording& recording, RecordOptions options = {});

/// An endpoint that answers from what has been recorded so far, at once and with no server. Its connections take the
/// recorded ones in turn. Requests may come in any order; one that was not recorded fails with a `UsageError` that
/// shows the nearest that was.
Endpoint replay(const Recording& recording, const ReplayOptions& options);
inline Endpoint replay(const Recording& recording) { return replay(recording, {}); }

}  // namespace parley
