#include <unistd.h>

#include <array>
#include <boost/asio/posix/stream_descriptor.hpp>

#include "tests/support/check.hpp"
#include "transports/io/io_loop.hpp"

namespace parley::test {
namespace {

struct EchoReceiver final : Receiver {
  Events<std::string> events;
  void receive(std::string text) override { events.add(std::move(text)); }
  void closed(ConnectionError /*why*/) override { events.add("closed"); }
};

TEST_CASE("a child that starts just as ready descriptors are closed does not stall the loop") {
  using Reader = boost::asio::posix::stream_descriptor;
  const auto receiver = std::make_shared<EchoReceiver>();
  std::vector<Reader> readers;
  std::unique_ptr<Transport> transport;
  internal::Loop& loop = internal::shared_loop();
  loop.post([&] {
    // With their other ends closed, these all become ready in one poll.
    for (std::array<int, 2> ends{}; readers.size() < 9 && ::pipe(ends.data()) == 0; ::close(ends[1]))
      readers.emplace_back(internal::shared_io_context(), ends[0]);
    readers.front().async_wait(Reader::wait_read, [&](const boost::system::error_code&) {
      readers.clear();
      transport = spawn("cat").open(receiver, {});
      transport->send({.text = "{}"});
    });
  });
  CHECK(receiver->events.wait(1) == "{}");
  loop.post([&] { transport->close(); });
  CHECK(receiver->events.wait(2) == "closed");
  loop.post([&transport, receiver] {
    transport.reset();
    receiver->events.add("destroyed");
  });
  receiver->events.wait(3);
}

}  // namespace
}  // namespace parley::test
