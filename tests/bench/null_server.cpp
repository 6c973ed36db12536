// An MCP server that costs almost nothing, so that a benchmark times the client.
//
//   bench-server                  stdio
//   bench-server --http [--sse]   Streamable HTTP on a free loopback port, whose URL it prints, until its stdin ends
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

#include "null_replies.hpp"

namespace bench {
namespace {

std::array<char, 65536> chunk;

void send_all(int descriptor, std::string_view front, std::string_view middle = {}, std::string_view back = {}) {
  const auto part = [](std::string_view text) { return iovec{const_cast<char*>(text.data()), text.size()}; };
  std::array parts{part(front), part(middle), part(back)};
  for (std::size_t first = 0; first < parts.size();) {
    const ssize_t written = ::writev(descriptor, &parts[first], static_cast<int>(parts.size() - first));
    if (written < 0) return;
    auto left = static_cast<std::size_t>(written);
    for (; first < parts.size() && left >= parts[first].iov_len; ++first) left -= parts[first].iov_len;
    if (first < parts.size())
      parts[first] = {static_cast<char*>(parts[first].iov_base) + left, parts[first].iov_len - left};
  }
}

bool read_more(int descriptor, std::string& into) {
  const ssize_t size = ::read(descriptor, chunk.data(), chunk.size());
  if (size > 0) into.append(chunk.data(), static_cast<std::size_t>(size));
  return size > 0;
}

int serve_stdio() {
  std::string in;
  std::string out;
  for (std::size_t scanned = 0; read_more(STDIN_FILENO, in); scanned = in.size()) {
    std::size_t start = 0;
    for (std::size_t end = 0; (end = in.find('\n', scanned)) != std::string::npos; scanned = start = end + 1) {
      const std::string_view request = std::string_view(in).substr(start, end - start);
      const std::string_view id = member(request, "id");
      if (id.empty()) continue;
      const std::string_view tail = reply_tail(request, out);
      out.append(R"({"jsonrpc":"2.0","id":)").append(id) += ',';
      if (tail.size() < 4096) {
        out.append(tail) += '\n';
      } else {
        send_all(STDOUT_FILENO, out, tail, "\n");
        out.clear();
      }
    }
    in.erase(0, start);
    if (!out.empty()) send_all(STDOUT_FILENO, out);
    out.clear();
  }
  return 0;
}

void answer_http(int socket, std::string_view head, std::string_view body, bool sse) {
  if (!head.starts_with("POST"))
    return send_all(socket, "HTTP/1.1 405 Method Not Allowed\r\nContent-Length: 0\r\n\r\n");
  const std::string_view id = member(body, "id");
  if (id.empty()) return send_all(socket, "HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n");
  std::string unsent;
  const std::string_view tail = reply_tail(body, unsent);
  const std::string front =
      (sse ? "event: message\ndata: " : "") + (R"({"jsonrpc":"2.0","id":)" + std::string(id)) + ',';
  std::array<char, 200> status{};
  std::snprintf(status.data(), status.size(),
                sse ? "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n%zx\r\n"
                    : "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n\r\n",
                front.size() + tail.size() + (sse ? 2 : 0));
  send_all(socket, status.data() + front, tail, sse ? "\n\n\r\n0\r\n\r\n" : "");
}

void answer_requests(int socket, std::string& in, bool sse) {
  for (std::size_t end = 0; (end = in.find("\r\n\r\n")) != std::string::npos;) {
    const char* field = ::strcasestr(in.c_str(), "\ncontent-length:");
    const std::size_t length = field != nullptr && field < &in[end] ? std::strtoul(field + 16, nullptr, 10) : 0;
    if (in.size() < end + 4 + length) return;
    answer_http(socket, std::string_view(in).substr(0, end), std::string_view(in).substr(end + 4, length), sse);
    in.erase(0, end + 4 + length);
  }
}

int serve_http(bool sse) {
  const int listener = ::socket(AF_INET, SOCK_STREAM, 0);
  const int poller = ::epoll_create1(0);
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(listener, generic, size) != 0 || ::listen(listener, 1024) != 0 ||
      ::getsockname(listener, generic, &size) != 0)
    return 1;
  send_all(STDOUT_FILENO, "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port)) + "/mcp\n");

  const auto watch = [&](int descriptor) {
    const int on = 1;
    ::setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    epoll_event event{EPOLLIN, {.fd = descriptor}};
    ::epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event);
  };
  watch(listener);
  watch(STDIN_FILENO);
  std::map<int, std::string> pending;
  for (std::array<epoll_event, 128> ready{};;) {
    const int count = ::epoll_wait(poller, ready.data(), ready.size(), -1);
    for (int index = 0; index < count; ++index) {
      const int socket = ready[static_cast<std::size_t>(index)].data.fd;
      if (socket == STDIN_FILENO) return 0;
      if (socket == listener) {
        watch(::accept(listener, nullptr, nullptr));
      } else if (read_more(socket, pending[socket])) {
        answer_requests(socket, pending[socket], sse);
      } else {
        pending.erase(socket);
        ::close(socket);
      }
    }
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** /*argv*/) {
  std::signal(SIGPIPE, SIG_IGN);
  return argc > 1 ? bench::serve_http(argc > 2) : bench::serve_stdio();
}
