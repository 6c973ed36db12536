#pragma once

#include "parley/spawn.hpp"
#include "tests/support/check.hpp"

namespace parley::test {

/// A Node server that prints its URL. The stdio transport runs it, and ends it with this object.
class ListeningPeer {
 public:
  explicit ListeningPeer(std::vector<std::string> arguments)
      : running_(connect_async(spawn("node", std::move(arguments)),
                               {.revision = latest_revision,
                                .connect_timeout = Duration::max(),
                                .on_trace = [this](Direction direction, std::string_view line) {
                                  if (direction == Direction::received) printed_.add(std::string(line));
                                }})) {}
  ListeningPeer(const ListeningPeer&) = delete;
  ~ListeningPeer() {
    running_.cancel();
    CHECK_THROWS_AS(running_.get(), CancelledError);
  }

  std::string url() { return printed_.wait(); }

 private:
  Events<std::string> printed_;
  Call<Client> running_;
};

}  // namespace parley::test
