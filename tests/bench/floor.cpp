// The floor under any MCP client: prepared bytes out, blocking reads in, and no JSON at all. With MODERN=1 its requests
// carry the `_meta` members and headers that 2026-07-28 requires of every client.
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <deque>
#include <string_view>

#include "measure.hpp"

namespace bench {
namespace {

constexpr long window = 64;
std::array<char, 1 << 20> buffer;

class Link {
 public:
  explicit Link(const Task& task) { task.is_http() ? dial(task.target) : spawn(task.target); }
  Link(const Link&) = delete;
  ~Link() {
    ::close(out_);
    if (child_ != 0) {
      ::close(in_);
      ::waitpid(child_, nullptr, 0);
    }
  }

  void send(const std::string& bytes) const { expect(::write(out_, bytes.data(), bytes.size()) == std::ssize(bytes)); }

  /// Reads until at least one reply has ended, and returns how many have.
  long receive() const {
    for (long left = -1;;) {
      const ssize_t size = ::read(in_, buffer.data(), buffer.size() - 1);
      expect(size > 0);
      const std::string_view bytes(buffer.data(), static_cast<std::size_t>(size));
      if (child_ != 0) {
        long ended = 0;
        for (std::size_t at = 0; (at = bytes.find('\n', at)) != std::string_view::npos; ++at) ++ended;
        if (ended != 0) return ended;
        continue;
      }
      if (bytes.ends_with("0\r\n\r\n")) return 1;
      if (const std::size_t field = left < 0 ? bytes.substr(0, 200).find("Length: ") : std::string_view::npos;
          field < 200)
        left = std::atol(&bytes[field + 8]) + static_cast<long>(bytes.find("\r\n\r\n")) + 4;
      if (left > 0 && (left -= size) == 0) return 1;
    }
  }

 private:
  void spawn(std::string program) {
    std::array<int, 2> down{};
    std::array<int, 2> up{};
    expect(::pipe2(down.data(), O_CLOEXEC) == 0 && ::pipe2(up.data(), O_CLOEXEC) == 0);
    ::fcntl(up[0], F_SETPIPE_SZ, 1 << 20);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, down[0], STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, up[1], STDOUT_FILENO);
    const std::array<char*, 2> arguments{program.data(), nullptr};
    expect(::posix_spawn(&child_, program.c_str(), &actions, nullptr, arguments.data(), environ) == 0);
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(down[0]);
    ::close(up[1]);
    out_ = down[1], in_ = up[0];
  }

  void dial(const std::string& url) {
    const int on = 1;
    out_ = in_ = ::socket(AF_INET, SOCK_STREAM, 0);
    ::setsockopt(out_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const auto port = static_cast<std::uint16_t>(std::atoi(&url[url.rfind(':') + 1]));
    sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    expect(::connect(out_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
  }

  int out_ = -1;
  int in_ = -1;
  pid_t child_ = 0;
};

std::string frame(const Task& task, const std::string& method, std::string params) {
  const bool modern = std::getenv("MODERN") != nullptr;
  if (modern)
    params +=
        (params.empty() ? "" : ",") +
        std::string(
            R"("_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}})");
  const std::string body = R"({"jsonrpc":"2.0","id":12345,"method":")" + method +
                           (params.empty() ? "\"}" : R"(","params":{)" + params + "}}");
  if (!task.is_http()) return body + '\n';
  const std::string headers =
      modern ? "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: " + method + "\r\nMcp-Name: " + task.tool + "\r\n" : "";
  return "POST /mcp HTTP/1.1\r\nHost: x\r\n" + headers + "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" +
         body;
}

long keep_window_full(const Link& link, const std::string& request) {
  constexpr long calls = window * 100;
  std::string burst;
  for (long sent = 0, done = 0; done < calls; done += link.receive()) {
    for (burst.clear(); sent < calls && sent - done < window; ++sent) burst += request;
    if (!burst.empty()) link.send(burst);
  }
  return calls;
}

void run(const Task& task) {
  const std::string arguments = task.shape == "upload" ? R"({"message":")" + std::string(task.size, 'x') + "\"}"
                                : task.tool == "echo"  ? R"({"message":"hello"})"
                                                       : R"({"n":)" + std::to_string(task.size) + '}';
  const std::string request =
      task.shape == "list" ? frame(task, "tools/list", "")
                           : frame(task, "tools/call", R"("name":")" + task.tool + R"(","arguments":)" + arguments);
  if (task.shape == "connect") {
    const std::string hello = std::getenv("MODERN") != nullptr
                                  ? frame(task, "server/discover", "")
                                  : frame(task, "initialize", R"("protocolVersion":"2025-11-25")");
    return measure(task, [&] {
      const Link link(task);
      link.send(hello);
      link.receive();
      link.send(request);
      return link.receive();
    });
  }
  if (task.shape == "window" && task.is_http()) {
    std::deque<Link> pool;
    while (pool.size() < window) pool.emplace_back(task);
    return measure(task, [&] {
      for (const Link& link : pool) link.send(request);
      for (const Link& link : pool) link.receive();
      return window;
    });
  }
  const Link link(task);
  if (task.shape == "window") return measure(task, [&] { return keep_window_full(link, request); });
  measure(task, [&] {
    link.send(request);
    return link.receive();
  });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { bench::run(bench::Task(argc, argv)); }
