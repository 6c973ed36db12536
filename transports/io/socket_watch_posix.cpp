#include <array>
#include <boost/asio/posix/stream_descriptor.hpp>

#include "transports/io/io_loop.hpp"
#include "transports/io/socket_watch.hpp"

namespace parley::internal {

class SocketWatch::State : public std::enable_shared_from_this<State> {
 public:
  State(int socket, std::function<void(Ready)> on_ready)
      : descriptor_(shared_io_context(), socket), on_ready_(std::move(on_ready)) {}

  void want(bool read, bool write) {
    // Once Asio has waited to write, each later wait also wakes the loop for a writable socket, until it starts afresh.
    if (side(Ready::to_write).wanted && !write) {
      boost::system::error_code ignored;
      descriptor_.assign(release(), ignored);
    }
    side(Ready::to_read).wanted = read;
    side(Ready::to_write).wanted = write;
    wait(Ready::to_read);
    wait(Ready::to_write);
  }

  int release() {
    ++registration_;
    sides_ = {};
    return descriptor_.release();
  }

 private:
  using Descriptor = boost::asio::posix::stream_descriptor;
  struct Side {
    bool wanted = false;
    bool waiting = false;
  };

  Side& side(Ready ready) { return sides_[static_cast<std::size_t>(ready)]; }

  void wait(Ready ready) {
    if (!side(ready).wanted || std::exchange(side(ready).waiting, true)) return;
    descriptor_.async_wait(ready == Ready::to_read ? Descriptor::wait_read : Descriptor::wait_write,
                           [self = shared_from_this(), ready, registration = registration_](const auto& /*error*/) {
                             if (registration == self->registration_) self->report(ready);
                           });
  }

  void report(Ready ready) {
    side(ready).waiting = false;
    if (side(ready).wanted) on_ready_(ready);
    wait(ready);
  }

  Descriptor descriptor_;
  std::function<void(Ready)> on_ready_;
  std::array<Side, 2> sides_{};
  unsigned registration_ = 0;
};

SocketWatch::SocketWatch(int socket, std::function<void(Ready)> on_ready)
    : state_(std::make_shared<State>(socket, std::move(on_ready))) {}

SocketWatch::~SocketWatch() { state_->release(); }

void SocketWatch::want(bool read, bool write) { state_->want(read, write); }

}  // namespace parley::internal
