// A host with a RapidJSON and a Boost.Asio of its own, each configured unlike Parley's, so that their layouts differ.
#define RAPIDJSON_48BITPOINTER_OPTIMIZATION 0
#define BOOST_ASIO_DISABLE_EPOLL
#include <rapidjson/document.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <parley/parley.hpp>
#include <parley/rapidjson.hpp>

int main(int /*argc*/, char** argv) {
  rapidjson::Document arguments;
  arguments.Parse(R"({"text": "hello"})");

  std::string answer;
  boost::asio::io_context context;
  boost::asio::steady_timer timer(context, std::chrono::milliseconds(1));
  timer.async_wait([&](const boost::system::error_code&) {
    answer = parley::connect(parley::spawn(argv[1])).tools().call("echo", parley::from_rapidjson(arguments)).text();
  });
  context.run();
  if (answer != "hello") return 1;

  try {
    static_cast<void>(parley::dial("not a URL"));
  } catch (const parley::UsageError&) {
    return 0;
  }
  return 2;
}
