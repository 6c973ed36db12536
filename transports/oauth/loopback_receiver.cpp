#include "transports/oauth/loopback_receiver.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <deque>
#include <optional>

#include "client/base/text.hpp"
#include "parley/error.hpp"
#include "transports/http/socket_headers.hpp"
#include "transports/http/sockets.hpp"
#include "transports/oauth/form.hpp"

namespace parley::internal {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// Browsers open spare connections and leave them idle, so several are served at once.
constexpr std::size_t most_visitors = 16;
// Room for the cookies that other programs have set for localhost.
constexpr std::size_t longest_request = 65536;

[[noreturn]] void throw_cannot_listen(const error_code& error) {
  throw AuthorizationError("could not listen on loopback for the browser: " + error.message());
}

error_code start_listening(tcp::acceptor& listener, const tcp::endpoint& place) {
  const int socket = open_socket(place.protocol().family(), SOCK_STREAM, 0);
  if (socket < 0) return asio::error::no_descriptors;
  allow_quick_rebinding(socket);
  error_code error;
  listener.assign(place.protocol(), static_cast<NativeSocket>(socket), error);
  if (!error) listener.bind(place, error);
  if (!error) listener.listen(most_visitors, error);
  return error;
}

std::string page_for(bool ours) {
  return concat(
      "HTTP/1.1 ", ours ? "200 OK" : "404 Not Found",
      "\r\nContent-Type: text/plain; charset=utf-8\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n",
      ours ? "You can close this page and go back to the application.\n" : "This is not the login under way.\n");
}

class LoginServer {
 public:
  LoginServer(std::uint16_t port, bool by_name) {
    if (const error_code error = start_listening(ipv4_, {asio::ip::address_v4::loopback(), port}))
      throw_cannot_listen(error);
    accept(ipv4_);
    if (!by_name) return;
    // A machine may have no IPv6. But another program on that port would be handed the code.
    const error_code error = start_listening(ipv6_, {asio::ip::address_v6::loopback(), this->port()});
    if (error == asio::error::address_in_use) throw_cannot_listen(error);
    if (!error) accept(ipv6_);
  }

  [[nodiscard]] std::uint16_t port() const { return ipv4_.local_endpoint().port(); }

  /// The target of the request, unless `stop` comes first.
  std::optional<std::string> wait_for(std::string_view path, std::string_view state, const std::stop_token& stop) {
    path_ = path;
    state_ = state;
    context_.restart();
    const std::stop_callback on_stop(stop, [this] { context_.stop(); });
    context_.run();
    return std::exchange(found_, std::nullopt);
  }

 private:
  struct Visitor {
    tcp::socket socket;
    std::string request{};
  };

  void accept(tcp::acceptor& listener) {
    listener.async_accept([this, &listener](const error_code& error, tcp::socket socket) {
      if (error) throw_cannot_listen(error);
      keep_from_children(static_cast<int>(socket.native_handle()));
      read(std::make_shared<Visitor>(Visitor{std::move(socket)}));
      accept(listener);
    });
  }

  void read(const std::shared_ptr<Visitor>& visitor) {
    std::erase_if(visitors_, [](const std::weak_ptr<Visitor>& each) { return each.expired(); });
    if (visitors_.size() == most_visitors) {
      visitors_.front().lock()->socket.close();
      visitors_.pop_front();
    }
    visitors_.push_back(visitor);
    asio::async_read_until(
        visitor->socket, asio::dynamic_buffer(visitor->request, longest_request), "\r\n\r\n",
        [this, visitor](const error_code& /*cut_short*/, std::size_t /*size*/) { answer(*visitor); });
  }

  void answer(Visitor& visitor) {
    const std::string& request = visitor.request;
    const std::string target = request.starts_with("GET ") ? request.substr(4, request.find(' ', 4) - 4) : "";
    const bool ours = target.starts_with(path_ + '?') && query_fields(target)["state"] == state_;
    error_code gone;
    asio::write(visitor.socket, asio::buffer(page_for(ours)), gone);
    if (!ours) return;
    found_ = target;
    context_.stop();
  }

  asio::io_context context_;
  tcp::acceptor ipv4_{context_};
  tcp::acceptor ipv6_{context_};
  std::deque<std::weak_ptr<Visitor>> visitors_;
  std::string path_;
  std::string state_;
  std::optional<std::string> found_;
};

}  // namespace

// The work is in a class of this file alone, so that a shared library exports no name with Boost's types in it.
class LoopbackReceiver::Server : public LoginServer {
  using LoginServer::LoginServer;
};

LoopbackReceiver::LoopbackReceiver(std::uint16_t port, bool by_name)
    : server_(std::make_unique<Server>(port, by_name)) {}

LoopbackReceiver::~LoopbackReceiver() = default;

std::string LoopbackReceiver::origin() const { return "http://127.0.0.1:" + std::to_string(server_->port()); }

std::string LoopbackReceiver::receive(std::string_view path, std::string_view state, const std::stop_token& stop) {
  const std::optional<std::string> target = server_->wait_for(path, state, stop);
  if (!target) throw CancelledError("nobody waits for the login any more");
  return origin() + *target;
}

}  // namespace parley::internal
