#include "parley/asio.hpp"

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>
#include <thread>

#include "parley/testing/fake_server.hpp"
#include "tests/support/check.hpp"

namespace parley::test {
namespace {

namespace asio = boost::asio;

testing::FakeServer small_server() {
  testing::FakeServer server({.capabilities = {{"tools", {}}}});
  server.tool({.name = "greet"}, [](const testing::FakeRequest& call) { call.reply_text("hello"); });
  server.tool({.name = "stall"}, [](const testing::FakeRequest& /*call*/) {});
  return server;
}

asio::awaitable<std::string> connect_and_call(Endpoint endpoint, std::string tool, std::thread::id own_thread) {
  const auto connecting = connect_async(std::move(endpoint));
  const std::optional<Client> client = co_await async_get(connecting, asio::use_awaitable);
  const auto ping = client->ping_async();
  co_await async_get(ping, asio::use_awaitable);
  const auto call = client->tools().call_async(tool);
  const ToolResult result = co_await async_get(call, asio::use_awaitable);
  co_return std::this_thread::get_id() == own_thread ? result.text() : "on another thread";
}

TEST_CASE("a coroutine awaits calls, resumes on its own context, and gets their errors") {
  asio::io_context context;
  const Endpoint endpoint = small_server().endpoint();
  auto greeting =
      asio::co_spawn(context, connect_and_call(endpoint, "greet", std::this_thread::get_id()), asio::use_future);
  auto failing =
      asio::co_spawn(context, connect_and_call(endpoint, "absent", std::this_thread::get_id()), asio::use_future);
  context.run();
  CHECK(greeting.get() == "hello");
  CHECK_THROWS_AS(failing.get(), RpcError);
}

TEST_CASE("cancelling the coroutine cancels its call") {
  asio::io_context context;
  asio::cancellation_signal stop;
  testing::FakeServer server = small_server();
  server.tool({.name = "stall"}, [&](const testing::FakeRequest& /*call*/) {
    asio::post(context, [&] { stop.emit(asio::cancellation_type::terminal); });
  });
  std::exception_ptr ended;
  asio::co_spawn(context, connect_and_call(server.endpoint(), "stall", std::this_thread::get_id()),
                 asio::bind_cancellation_slot(stop.slot(), [&](std::exception_ptr error, const std::string& /*text*/) {
                   ended = std::move(error);
                 }));
  context.run();
  REQUIRE(ended);
  CHECK_THROWS_AS(std::rethrow_exception(ended), CancelledError);
  CHECK(server.received("notifications/cancelled").size() == 1);
}

TEST_CASE("other completion tokens work too") {
  const Client client = connect(small_server().endpoint());
  const auto call = client.tools().call_async("greet");
  CHECK(async_get(call, asio::use_future).get().text() == "hello");
}

}  // namespace
}  // namespace parley::test
