#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <list>
#include <system_error>

#include "client/base/descriptor_posix.hpp"
#include "client/base/text.hpp"
#include "parley/error.hpp"
#include "parley/oauth.hpp"
#include "transports/http/sockets.hpp"
#include "transports/http/url.hpp"
#include "transports/oauth/form.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration)

namespace parley {
namespace {

using internal::concat;

void expect_loopback(bool succeeded) {
  if (!succeeded)
    throw AuthorizationError("could not listen on loopback for the browser: " + std::generic_category().message(errno));
}

/// A web server for one request: the one that ends a login.
class LoopbackReceiver {
 public:
  /// `localhost` may lead to `::1`, so with `by_name` it listens there too.
  LoopbackReceiver(std::uint16_t port, bool by_name) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const int on = 1;
    expect_loopback(
        listener_.get() >= 0 && setsockopt(listener_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(listener_.get(), generic, size) == 0 && listen(listener_.get(), most_visitors) == 0 &&
        getsockname(listener_.get(), generic, &size) == 0 && fcntl(listener_.get(), F_SETFL, O_NONBLOCK) == 0);
    origin_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    if (by_name) listen_on_ipv6(address.sin_port);
  }

  [[nodiscard]] const std::string& origin() const noexcept { return origin_; }

  /// Waits for a request with this path and `state`, and returns its URL. Any other gets a 404.
  std::string receive(std::string_view path, std::string_view state, const std::stop_token& stop) {
    std::array<int, 2> ends{};
    expect_loopback(internal::open_pipe(ends));
    const internal::Descriptor stopped(ends[0]);
    std::optional<internal::Descriptor> stopper(ends[1]);
    const std::stop_callback on_stop(stop, [&stopper] { stopper.reset(); });
    while (!stop.stop_requested()) {
      wait_for_input(stopped.get());
      for (auto visitor = visitors_.begin(); visitor != visitors_.end();) {
        if (!visitor->read()) {
          ++visitor;
          continue;
        }
        const std::string target = visitor->target();
        const bool ours = target.starts_with(concat(path, "?")) && internal::query_fields(target)["state"] == state;
        visitor->answer(ours);
        visitor = visitors_.erase(visitor);
        if (ours) return origin_ + target;
      }
    }
    throw CancelledError("nobody waits for the login any more");
  }

 private:
  // Browsers open spare connections and leave them idle, so several are served at once.
  static constexpr int most_visitors = 16;
  static constexpr std::size_t longest_request = 65536;

  struct Visitor {
    explicit Visitor(int accepted) : socket(accepted) {}

    /// Returns true when there is no more to wait for.
    bool read() {
      std::array<char, 8192> buffer{};
      const ssize_t count = recv(socket.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
      if (count <= 0) return count == 0 || (errno != EAGAIN && errno != EINTR);
      request.append(buffer.data(), static_cast<std::size_t>(count));
      return request.find("\r\n\r\n") != std::string::npos || request.size() > longest_request;
    }

    [[nodiscard]] std::string target() const {
      return request.starts_with("GET ") ? request.substr(4, request.find(' ', 4) - 4) : "";
    }

    void answer(bool ours) const {
      const std::string text = concat(
          "HTTP/1.1 ", ours ? "200 OK" : "404 Not Found",
          "\r\nContent-Type: text/plain; charset=utf-8\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n",
          ours ? "You can close this page and go back to the application.\n" : "This is not the login under way.\n");
      send(socket.get(), text.data(), text.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    }

    internal::Descriptor socket;
    std::string request;
  };

  void listen_on_ipv6(in_port_t port) {
    sockaddr_in6 address{};
    address.sin6_family = AF_INET6;
    address.sin6_port = port;
    address.sin6_addr = in6addr_loopback;
    internal::Descriptor socket(internal::open_socket(AF_INET6, SOCK_STREAM, 0));
    const int on = 1;
    if (socket.get() >= 0 && setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
        listen(socket.get(), most_visitors) == 0 && fcntl(socket.get(), F_SETFL, O_NONBLOCK) == 0) {
      ipv6_listener_ = std::move(socket);
    } else {
      // A machine may have no IPv6. But another program on that port would be handed the code.
      expect_loopback(errno != EADDRINUSE);
    }
  }

  void wait_for_input(int stopped) {
    std::vector<pollfd> watched{{listener_.get(), POLLIN, 0}, {ipv6_listener_.get(), POLLIN, 0}, {stopped, POLLIN, 0}};
    for (const Visitor& visitor : visitors_) watched.push_back({visitor.socket.get(), POLLIN, 0});
    expect_loopback(poll(watched.data(), watched.size(), -1) >= 0 || errno == EINTR);
    const int listener = watched[1].revents != 0 ? ipv6_listener_.get() : listener_.get();
#ifdef SOCK_CLOEXEC
    const int accepted = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
#else
    const int accepted = accept(listener, nullptr, nullptr);
    if (accepted >= 0) fcntl(accepted, F_SETFD, FD_CLOEXEC);
#endif
    if (accepted < 0) {
      expect_loopback(errno == EAGAIN || errno == EINTR || errno == ECONNABORTED);
      return;
    }
    if (visitors_.size() == most_visitors) visitors_.pop_front();
    visitors_.emplace_back(accepted);
  }

  internal::Descriptor listener_{internal::open_socket(AF_INET, SOCK_STREAM, 0)};
  internal::Descriptor ipv6_listener_;
  std::string origin_;
  std::list<Visitor> visitors_;
};

std::string browser_program() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  if (!variable("BROWSER").empty()) return variable("BROWSER");
  return variable("DISPLAY").empty() && variable("WAYLAND_DISPLAY").empty() ? "" : "xdg-open";
}

}  // namespace

bool open_in_browser(const std::string& url) {
  std::optional<internal::Url> checked = internal::Url::parse(url);
  if (!checked) throw UsageError("only an http or https URL can be opened in a browser");
  // A browser can outlive the host, so a shell starts it and exits. The program and URL are arguments, never code.
  std::array<std::string, 6> words{
      "/bin/sh",         "-c", R"(command -v "$1" >/dev/null || exit; "$1" "$2" </dev/null >/dev/null 2>&1 &)", "sh",
      browser_program(), url};
  if (words[4].empty()) return false;
  std::array<char*, words.size() + 1> arguments{};
  for (std::size_t at = 0; at < words.size(); ++at) arguments[at] = words[at].data();
  pid_t shell = 0;
  if (posix_spawn(&shell, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0) return false;
  int status = 0;
  while (waitpid(shell, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

Login LoopbackBrowser::operator()() const {
  const std::optional<internal::Url> registered = internal::Url::parse(options.redirect_uri);
  const auto receiver = std::make_shared<LoopbackReceiver>(options.port, registered && registered->host == "localhost");
  return {registered ? options.redirect_uri : receiver->origin() + options.path,
          [receiver, open = options.open, path = options.path](const std::string& url, const std::stop_token& stop) {
            open(url);
            return receiver->receive(path, internal::query_fields(url)["state"], stop);
          }};
}

Browser loopback_browser(LoopbackOptions options) {
  if (!options.redirect_uri.empty()) {
    const std::optional<internal::Url> uri = internal::Url::parse(options.redirect_uri);
    const bool leads_here = uri && !uri->secure() && (uri->host == "localhost" || uri->host == "127.0.0.1");
    if (leads_here && options.port == 0) options.port = uri->port;
    if (!uri || options.port == 0)
      throw UsageError(concat("a browser cannot come back to ", internal::in_quotes(options.redirect_uri),
                              ": make it http://localhost:PORT/..., or give the callback port that it leads to"));
    options.path = uri->path;
  }
  if (!options.path.starts_with('/')) throw UsageError("the path of the loopback receiver must start with a slash");
  if (!options.open) {
    options.open = [](const std::string& url) {
      if (!open_in_browser(url))
        throw AuthorizationError(
            "a login is needed, but there is no browser to open. Set BROWSER, or run `parley login`.");
    };
  }
  return LoopbackBrowser{std::move(options)};
}

}  // namespace parley
