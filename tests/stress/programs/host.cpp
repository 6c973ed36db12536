// An application with a peculiarity, which needs a process of its own: host SERVER PECULIARITY. It exits with 0 if
// Parley works there.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <csignal>
#include <latch>
#include <locale>
#include <parley/hub.hpp>
#include <parley/parley.hpp>
#include <thread>

#include "expect.hpp"

namespace {

using parley::Client;
using parley::Json;
using parley::test::expect;

constexpr std::size_t mebibyte = parley::Limits::mebibyte;

/// What a container's policy does to this process.
void refuse_pidfd() {
  std::array<sock_filter, 4> program{
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_open, 0, 1),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{program.size(), program.data()};
  expect(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
         "seccomp");
  expect(::syscall(SYS_pidfd_open, ::getpid(), 0) == -1, "pidfd_open is refused");
}

void use_normally(const parley::Endpoint& server, std::optional<int> exit_code) {
  const Client client = parley::connect(server);
  const Json numbers = Json::parse(R"({"real":1234.5,"whole":1234567})");
  expect(client.tools().call("echo", numbers).structured_content->dump() == R"({"real":1234.5,"whole":1234567})",
         "numbers");
  try {
    client.tools().call("die");
    expect(false, "a death fails the call");
  } catch (const parley::ConnectionError& error) {
    expect(error.facts().exit_code == exit_code, "the exit code");
  }
  client.ping();
}

template <class Expected, class Action>
void expect_error(std::string_view cause, Action action) {
  try {
    action();
    expect(false, cause);
  } catch (const Expected& error) {
    expect(std::string_view(error.what()).find(cause) != std::string_view::npos, error.what());
  }
}

/// Passes each default limit that a server can pass by itself.
void pass_limits(const parley::Endpoint& server, std::size_t cap) {
  const rlimit memory{cap, cap};
  expect(::setrlimit(RLIMIT_DATA, &memory) == 0, "setrlimit");
  const Client client = parley::connect(server);
  const auto bulk = [&](std::string_view cause, std::string_view front, std::string_view piece, std::size_t bytes,
                        std::string_view back) {
    expect_error<parley::ProtocolError>(cause, [&] {
      client.tools().call("bulk", {{"front", front}, {"piece", piece}, {"bytes", bytes}, {"back", back}});
    });
    client.ping();
  };
  const bool starved = cap < 200 * mebibyte;
  bulk(starved ? "memory" : "limits.message_bytes", "\"", "x", 600 * mebibyte, "\"");
  bulk(starved ? "memory" : "limits.values", "[", "0,", 40 * mebibyte, "0]");
  if (starved) return;
  bulk("limits.depth", "", "[", 100 * mebibyte, "");
  bulk("limits.list_bytes", R"({"content":[)", "{},", 10 * mebibyte, "{}]}");
  expect_error<parley::ProtocolError>("limits.pages", [&] { client.resources().list({.meta = {{"padding", 0}}}); });
  expect_error<parley::ProtocolError>("limits.list_bytes", [&] {
    client.resources().list({.meta = {{"padding", 8 * mebibyte}}});
  });
}

void exit_while_busy(const parley::Endpoint& server) {
  static const Client with_static_lifetime = parley::connect(server);
  static const auto* const never_closed = new Client(parley::connect(server));
  static_cast<void>(with_static_lifetime.tools().call_async("stall"));
  std::thread([] {
    for (;;) never_closed->tools().call("flood", {}, {.on_progress = [](const parley::Progress&) {}});
  }).detach();
  never_closed->ping();
}

/// Has every kind of Parley's threads started.
void use_in_background(const Client& client) {
  std::latch done(1);
  client.ping_async().then([&](const auto& /*outcome*/) { done.count_down(); });
  done.wait();
}

void use_across_forks(const parley::Endpoint& server, bool connects) {
  static const Client client = parley::connect(server);
  static const parley::Hub hub({{"one", server}});
  static const parley::Subscription updates = client.resources().subscribe("a:b", [](const auto& /*update*/) {});
  static auto stalled = client.tools().call_async("stall");
  hub.wait();
  use_in_background(client);
  for (int round = 0; round < 2; ++round) {
    const pid_t child = ::fork();
    if (child == 0) {
      expect(!client.connected(), "an inherited client is not connected");
      expect_error<parley::UsageError>("fork", [] { client.ping(); });
      expect_error<parley::UsageError>("fork", [] { stalled.get(); });
      expect_error<parley::UsageError>("fork", [] { hub.wait(); });
      if (connects) use_normally(server, 9);
      if (connects) use_in_background(parley::connect(server));
      std::exit(0);
    }
    int status = -1;
    expect(::waitpid(child, &status, 0) == child && status == 0, "the child exits");
    client.ping();
    expect(!stalled.ready(), "the parent's server lives on");
  }
}

void wait_for_own_signal(const parley::Endpoint& server) {
  const Client client = parley::connect(server);
  use_in_background(client);
  sigset_t term;
  sigemptyset(&term);
  sigaddset(&term, SIGTERM);
  ::pthread_sigmask(SIG_BLOCK, &term, nullptr);
  ::kill(::getpid(), SIGTERM);
  use_in_background(client);
  int signal = 0;
  expect(::sigwait(&term, &signal) == 0 && signal == SIGTERM, "the host gets its signal");
}

}  // namespace

int main(int argc, char** argv) {
  expect(argc == 3, "two arguments");
  const parley::Endpoint server = parley::spawn(argv[1]);
  const std::string_view peculiarity = argv[2];
  const bool ignores_children = peculiarity.find("ignores-sigchld") != std::string_view::npos;
  if (ignores_children) std::signal(SIGCHLD, SIG_IGN);
  if (peculiarity.starts_with("no-pidfd")) refuse_pidfd();
  if (peculiarity == "closed-streams") {
    ::close(STDIN_FILENO);
    ::close(STDOUT_FILENO);
  }
  if (peculiarity == "decimal-comma") {
    std::locale::global(std::locale("de_DE.UTF-8"));
    expect(std::to_string(0.5).starts_with("0,5"), "the locale has a decimal comma");
  }

  if (peculiarity.starts_with("forks")) use_across_forks(server, peculiarity == "forks-and-connects");
  if (peculiarity == "sigwait") wait_for_own_signal(server);
  if (peculiarity == "exits") exit_while_busy(server);
  if (peculiarity == "capped") pass_limits(server, 1024 * mebibyte);
  if (peculiarity == "starved") pass_limits(server, 120 * mebibyte);
  use_normally(server, ignores_children ? std::nullopt : std::optional(9));
}
