#include "tests/transports/http/mock_http.hpp"

#include <array>
#include <set>
#include <sstream>
#include <thread>

#include "client/base/text.hpp"
#include "client/json/parse.hpp"
#include "transports/http/headers.hpp"
#include "transports/http/libraries.hpp"
#include "transports/http/socket_headers.hpp"
#include "transports/http/sockets.hpp"

#ifdef _WIN32
#include <afunix.h>
#define MSG_NOSIGNAL 0
using SendSize = int;
#else
#include <sys/un.h>
using SendSize = std::size_t;
#endif

namespace parley::test {
namespace {

using internal::concat;

internal::NativeSocket native(int socket) { return static_cast<internal::NativeSocket>(socket); }

/// An address on loopback, or in the file system.
struct SocketPlace {
  explicit SocketPlace(std::uint16_t port, const std::string& file = "") : is_file(!file.empty()) {
    loopback.sin_family = AF_INET;
    loopback.sin_port = htons(port);
    loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    path.sun_family = AF_UNIX;
    file.copy(static_cast<char*>(path.sun_path), sizeof path.sun_path - 1);
  }
  sockaddr* address() { return is_file ? reinterpret_cast<sockaddr*>(&path) : reinterpret_cast<sockaddr*>(&loopback); }
  [[nodiscard]] socklen_t size() const { return is_file ? sizeof path : sizeof loopback; }
  [[nodiscard]] int open() const {
    internal::start_libcurl();  // It starts Winsock.
    return internal::open_socket(is_file ? AF_UNIX : AF_INET, SOCK_STREAM, 0);
  }
  int connect() {
    const int client = open();
    if (::connect(native(client), address(), size()) == 0) return client;
    internal::close_socket(client);
    return -1;
  }

  bool is_file;
  sockaddr_in loopback{};
  sockaddr_un path{};
};

void send_bytes(int socket, std::string_view bytes) {
  ::send(native(socket), bytes.data(), static_cast<SendSize>(bytes.size()), MSG_NOSIGNAL);
}

bool read_more(int socket, std::string& buffer) {
  std::array<char, 16384> bytes{};
  const auto count = recv(native(socket), bytes.data(), bytes.size(), 0);
  if (count > 0) buffer.append(bytes.data(), static_cast<std::size_t>(count));
  return count > 0;
}

std::optional<HttpCall> read_call(int socket, std::string& buffer) {
  while (!contains(buffer, "\r\n\r\n"))
    if (!read_more(socket, buffer)) return std::nullopt;
  const std::size_t start = buffer.find("\r\n\r\n") + 4;
  HttpCall call;
  std::istringstream head(buffer.substr(0, start));
  head >> call.verb >> call.target;
  for (std::string line; std::getline(head, line);)
    if (const std::size_t colon = line.find(':'); colon != std::string::npos)
      call.headers[internal::lower_case(line.substr(0, colon))] += internal::trim_space(line.substr(colon + 1));
  const std::size_t size = std::stoul("0" + call.header("content-length"));
  while (buffer.size() < start + size)
    if (!read_more(socket, buffer)) return std::nullopt;
  call.body = buffer.substr(start, size);
  call.message = internal::parse_first(std::string(call.body), {}).value;
  buffer.erase(0, start + size);
  return call;
}

void serve_mcp(Era era, Visit& visit, int sessions) {
  const Json capabilities = {{"tools", {{"listChanged", true}}}, {"resources", {{"subscribe", true}}}};
  const std::string what = visit.what();
  if (visit.verb != "POST") return visit.reply(visit.target == "/mcp" ? 405 : 404);
  if (!visit.message.contains("id") || !visit.message.contains("method")) return visit.reply(202);
  if (what == "server/discover" && era == Era::legacy) return visit.json(400, rpc_error(nullptr, -32000, "No session"));
  if (what == "server/discover")
    return visit.result({{"supportedVersions", Json::array({"2026-07-28"})}, {"capabilities", capabilities}});
  if (what == "initialize")
    return visit.result({{"protocolVersion", "2025-11-25"},
                         {"capabilities", capabilities},
                         {"serverInfo", {{"name", "mock"}, {"version", "1"}}}},
                        concat("Mcp-Session-Id: session-", std::to_string(sessions), "\r\n"));
  if (what == "tools/list")
    return visit.result({{"tools", Json::array({Json{{"name", "echo"}, {"inputSchema", {{"type", "object"}}}}})}});
  visit.result(what == "tools/call" ? text_result(visit.message["params"]["arguments"]["text"].string_or("ok"))
                                    : Json());
}

}  // namespace

Json text_result(std::string_view text) { return {{"content", Json::array({Json{{"type", "text"}, {"text", text}}})}}; }

Json rpc_error(const Json& id, int code, std::string_view message) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", code}, {"message", message}}}};
}

LoopbackClient::LoopbackClient(std::uint16_t port) : socket_(SocketPlace(port).connect()) {}

LoopbackClient::~LoopbackClient() {
  if (connected()) internal::close_socket(socket_);
}

std::string LoopbackClient::status_of(const std::string& target) const {
  send_bytes(socket_, "GET " + target + " HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n");
  std::string response;
  while (!contains(response, "\r\n") && read_more(socket_, response)) {
  }
  return response.substr(0, response.find('\r'));
}

void Visit::write(std::string_view bytes) {
  answered_ = true;
  send_bytes(socket_, bytes);
}

void Visit::reply(int status, std::string_view text, std::string_view lines) {
  write(concat("HTTP/1.1 ", std::to_string(status), " Mock\r\n", lines, "Content-Length: ", std::to_string(text.size()),
               "\r\n\r\n", text));
}

void Visit::json(int status, const Json& value, std::string_view lines) {
  reply(status, value.dump(), concat("Content-Type: application/json\r\n", lines));
}

Json Visit::response(const Json& result) const {
  return {{"jsonrpc", "2.0"}, {"id", message["id"]}, {"result", result}};
}

void Visit::open_events(std::string_view type) {
  write(concat("HTTP/1.1 200 OK\r\ncontent-TYPE: ", type, "\r\nTransfer-Encoding: chunked\r\n\r\n"));
}

void Visit::send(std::string_view bytes) {
  std::ostringstream chunk;
  chunk << std::hex << bytes.size() << "\r\n" << bytes << "\r\n";
  write(chunk.str());
}

void Visit::drop() {
  answered_ = true;
  internal::shut_down_socket(socket_);
}

void Visit::hang() {
  answered_ = true;
  for (std::string ignored; read_more(socket_, ignored);) ignored.clear();
}

class MockHttp::State {
 public:
  State(Era era, Script script, const std::string& unix_socket)
      : era_(era), script_(std::move(script)), place_(0, unix_socket) {
    socklen_t size = place_.size();
    if (bind(native(listener_), place_.address(), size) != 0 || listen(native(listener_), 1024) != 0)
      throw std::runtime_error("cannot listen");
    getsockname(native(listener_), place_.address(), &size);
    port = ntohs(place_.loopback.sin_port);
    acceptor_ = std::thread([this] { accept_all(); });
  }

  void stop() {
    if (!acceptor_.joinable()) return;
    stopping_ = true;
    // Only a connection wakes `accept` on every system.
    const int waker = place_.connect();
    acceptor_.join();
    for (const int socket : {waker, listener_}) internal::close_socket(socket);
    std::unique_lock lock(mutex);
    for (const int open : sockets_) internal::shut_down_socket(open);
    lock.unlock();
    for (std::thread& thread : threads_) thread.join();
  }

  std::uint16_t port = 0;
  std::mutex mutex;
  std::vector<HttpCall> calls;

 private:
  void accept_all() {
    while (!stopping_) {
      const auto accepted = static_cast<int>(accept(native(listener_), nullptr, nullptr));
      if (accepted < 0) return;
      internal::keep_from_children(accepted);
      const int on = 1;
      setsockopt(native(accepted), IPPROTO_TCP, TCP_NODELAY, reinterpret_cast<const char*>(&on), sizeof on);
      const std::lock_guard lock(mutex);
      sockets_.insert(accepted);
      threads_.emplace_back(&State::serve, this, accepted, static_cast<int>(threads_.size()));
    }
  }

  void serve(int accepted, int connection) {
    std::string buffer;
    while (std::optional<HttpCall> call = read_call(accepted, buffer)) {
      call->connection = connection;
      std::unique_lock lock(mutex);
      calls.push_back(*call);
      const int sessions = sessions_ += call->what() == "initialize" ? 1 : 0;
      lock.unlock();
      Visit visit(std::move(*call), accepted);
      if (script_) script_(visit);
      if (!visit.answered()) serve_mcp(era_, visit, sessions);
    }
    const std::lock_guard lock(mutex);
    sockets_.erase(accepted);
    internal::close_socket(accepted);
  }

  Era era_;
  Script script_;
  SocketPlace place_;
  int listener_ = place_.open();
  std::atomic<bool> stopping_ = false;
  int sessions_ = 0;
  std::set<int> sockets_;
  std::vector<std::thread> threads_;
  std::thread acceptor_;
};

MockHttp::MockHttp(Era era, Script script, const std::string& unix_socket)
    : state_(std::make_unique<State>(era, std::move(script), unix_socket)) {}

MockHttp::~MockHttp() { stop(); }

void MockHttp::stop() { state_->stop(); }

std::uint16_t MockHttp::port() const { return state_->port; }

std::vector<HttpCall> MockHttp::calls(std::string_view what) const {
  const std::lock_guard lock(state_->mutex);
  std::vector<HttpCall> found = state_->calls;
  std::erase_if(found, [&](const HttpCall& call) { return !what.empty() && call.what() != what; });
  return found;
}

}  // namespace parley::test
