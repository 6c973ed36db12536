#include "transports/stdio/launch_posix.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "client/base/text.hpp"
#include "client/runtime/async.hpp"
#include "transports/stdio/environment.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every system declares it.

namespace parley::internal {
namespace {

[[noreturn]] void throw_cannot_start(const Command& command, std::string_view why, std::string_view search_path = {}) {
  throw ConnectionError(concat("cannot start ", in_quotes(command.program), ": ", why),
                        {.delivery = Delivery::not_sent, .search_path = std::string(search_path)});
}

void check_launch(const Command& command, int error) {
  if (error != 0) throw_cannot_start(command, std::generic_category().message(error));
}

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

Pipe make_pipe(const Command& command) {
  std::array<int, 2> ends{};
  check_launch(command, open_pipe(ends) ? 0 : errno);
  Pipe pipe{Descriptor(ends[0]), Descriptor(ends[1])};
  // In a host that closed a standard stream, a pipe would take its number and get the host's output.
  for (Descriptor* end : {&pipe.reader, &pipe.writer}) {
    if (end->get() > STDERR_FILENO) continue;
    const int moved = ::fcntl(end->get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    check_launch(command, moved >= 0 ? 0 : errno);
    *end = Descriptor(moved);
  }
  return pipe;
}

bool has_file_type(const std::string& path, mode_t type) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && (status.st_mode & S_IFMT) == type;
}

// `posix_spawnp` would search the host's PATH instead of the child's.
std::string find_program(const Command& command, const Environment& variables) {
  if (command.program.find('/') != std::string::npos) return command.program;
  const auto path = variables.find("PATH");
  const std::string_view folders =
      path == variables.end() ? std::string_view("/usr/local/bin:/usr/bin:/bin") : path->second;
  std::string not_executable;
  for (std::size_t start = 0, end = 0; start < folders.size(); start = end + 1) {
    end = std::min(folders.find(':', start), folders.size());
    std::string candidate = concat(folders.substr(start, end - start), "/", command.program);
    if (end == start || !has_file_type(candidate, S_IFREG)) continue;
    if (::access(candidate.c_str(), X_OK) == 0) return candidate;
    not_executable = concat(candidate, " is not executable, and ");
  }
  throw_cannot_start(command, concat(not_executable, "no such program is in PATH"), folders);
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn_with_streams(const Command& command, const std::array<int, 3>& streams) {
  const Environment variables = environment_for(command.options);
  const std::string program = find_program(command, variables);
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.push_back(concat(name, "=", value));
  std::vector<std::string> arguments{command.program};
  arguments.insert(arguments.end(), command.arguments.begin(), command.arguments.end());

  posix_spawn_file_actions_t actions;
  check_launch(command, ::posix_spawn_file_actions_init(&actions));
  const OnExit destroy_actions([&] { ::posix_spawn_file_actions_destroy(&actions); });
  for (int number = 0; const int stream : streams)
    check_launch(command, ::posix_spawn_file_actions_adddup2(&actions, stream, number++));
  if (const std::string& cwd = command.options.cwd; !cwd.empty()) {
    if (!has_file_type(cwd, S_IFDIR)) throw_cannot_start(command, concat("there is no folder ", in_quotes(cwd)));
    check_launch(command, ::posix_spawn_file_actions_addchdir_np(&actions, cwd.c_str()));
  }
  int flags = POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
#if defined(POSIX_SPAWN_CLOEXEC_DEFAULT)
  flags |= POSIX_SPAWN_CLOEXEC_DEFAULT;
#elif defined(PARLEY_LINUX_CALLS) && __GLIBC_MINOR__ >= 34
  check_launch(command, ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1));
#else
  // Without `closefrom`, each descriptor that the host leaves inheritable is named.
  for (int number = STDERR_FILENO + 1; number < std::min(::getdtablesize(), 4096); ++number)
    if (::fcntl(number, F_GETFD) == 0) check_launch(command, ::posix_spawn_file_actions_addclose(&actions, number));
#endif

  posix_spawnattr_t attributes;
  check_launch(command, ::posix_spawnattr_init(&attributes));
  const OnExit destroy_attributes([&] { ::posix_spawnattr_destroy(&attributes); });
  sigset_t signals;
  sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, static_cast<short>(flags));

  pid_t pid = -1;
  check_launch(command, ::posix_spawn(&pid, program.c_str(), &actions, &attributes, pointers_to(arguments).data(),
                                      pointers_to(entries).data()));
  return pid;
}

}  // namespace

Environment environment_for(const SpawnOptions& options) {
  std::vector<std::string_view> host;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) host.emplace_back(*entry);
  return child_environment(host, options);
}

Launched launch_process(const Command& command) {
  Pipe input = make_pipe(command);
  Pipe output = make_pipe(command);
  Pipe errors = make_pipe(command);
  const pid_t pid = spawn_with_streams(command, {input.reader.get(), output.writer.get(), errors.writer.get()});
  for (const Descriptor* ours : {&input.writer, &output.reader, &errors.reader})
    ::fcntl(ours->get(), F_SETFL, O_NONBLOCK);
  return {pid, std::move(input.writer), std::move(output.reader), std::move(errors.reader), std::move(input.reader)};
}

}  // namespace parley::internal
