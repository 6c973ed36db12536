#include "transports/stdio/launch_windows.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <system_error>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "client/runtime/async.hpp"
#include "transports/stdio/command_line.hpp"
#include "transports/stdio/environment.hpp"

namespace parley::internal {
namespace {

namespace fs = std::filesystem;

constexpr DWORD pipe_buffer_bytes = 65536;
constexpr std::size_t longest_program_line = 32766;
constexpr std::size_t longest_batch_line = 8191;

struct NotInPath {
  std::string search_path;
};

void check_windows(bool succeeded) {
  if (!succeeded) throw std::system_error(static_cast<int>(::GetLastError()), std::system_category());
}

OwnedHandle own(HANDLE handle) {
  check_windows(handle != nullptr && handle != INVALID_HANDLE_VALUE);
  return OwnedHandle(handle);
}

std::wstring to_utf16(std::string_view text) {
  if (valid_utf8_length(text) != text.size())
    throw std::invalid_argument("its name, arguments, folder and environment must be UTF-8");
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(static_cast<std::size_t>(::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

std::string to_utf8(std::wstring_view wide) {
  std::string text(wide.size() * 3, '\0');
  const int size = static_cast<int>(wide.size());
  text.resize(static_cast<std::size_t>(
      ::WideCharToMultiByte(CP_UTF8, 0, wide.data(), size, text.data(), size * 3, nullptr, nullptr)));
  return text;
}

int compare_caseless(const std::wstring& left, const std::wstring& right) {
  return ::CompareStringOrdinal(left.c_str(), -1, right.c_str(), -1, TRUE);
}

struct CaselessOrder {
  bool operator()(const std::wstring& left, const std::wstring& right) const {
    return compare_caseless(left, right) == CSTR_LESS_THAN;
  }
};
using WideEnvironment = std::map<std::wstring, std::wstring, CaselessOrder>;

WideEnvironment wide_environment(const SpawnOptions& options) {
  WideEnvironment variables;
  // The caller's own go first, so that its PATH keeps out the host's Path.
  for (const Environment& part : {options.env, environment_for(options)})
    for (const auto& [name, value] : part) variables.emplace(to_utf16(name), to_utf16(value));
  return variables;
}

/// The parts of a variable such as PATH, where quotes may protect a semicolon.
std::vector<std::wstring> list_in(const WideEnvironment& variables, const wchar_t* name, const wchar_t* otherwise) {
  std::vector<std::wstring> parts(1);
  for (bool quoted = false; const wchar_t c : variables.contains(name) ? variables.at(name) : otherwise) {
    if (c == L'"') {
      quoted = !quoted;
    } else if (c == L';' && !quoted) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  std::erase(parts, L"");
  return parts;
}

bool has_extension(const fs::path& path, std::initializer_list<const wchar_t*> extensions) {
  return std::ranges::any_of(
      extensions, [&](const wchar_t* one) { return compare_caseless(path.extension().native(), one) == CSTR_EQUAL; });
}

/// Unlike Windows' own search, this takes no bare name from the current folder. It returns only the four kinds of file
/// that it knows, because `CreateProcessW` hands even "x.cmd." to cmd.exe, which would need the other quoting.
fs::path find_program(const fs::path& name, const fs::path& cwd, const WideEnvironment& variables) {
  const bool bare = !name.has_parent_path();
  std::vector<std::wstring> extensions = list_in(variables, L"PATHEXT", L".COM;.EXE;.BAT;.CMD");
  extensions.insert(extensions.begin(), L"");
  for (const std::wstring& folder : bare ? list_in(variables, L"PATH", L"") : std::vector<std::wstring>(1)) {
    for (const std::wstring& extension : extensions) {
      const fs::path candidate = (cwd / folder / name).concat(extension);
      std::error_code ignored;
      if (has_extension(candidate, {L".exe", L".com", L".cmd", L".bat"}) && fs::is_regular_file(candidate, ignored))
        return fs::absolute(candidate).make_preferred();
    }
  }
  if (bare) throw NotInPath{variables.contains(L"PATH") ? to_utf8(variables.at(L"PATH")) : ""};
  throw std::invalid_argument("there is no .exe, .com, .cmd or .bat file of that name");
}

struct Invocation {
  fs::path application;
  std::wstring line;
};

Invocation invocation_of(const fs::path& program, const std::vector<std::string>& arguments) {
  const bool batch = has_extension(program, {L".cmd", L".bat"});
  std::wstring line =
      to_utf16((batch ? batch_command_line : program_command_line)(to_utf8(program.native()), arguments));
  if (const std::size_t limit = batch ? longest_batch_line : longest_program_line; line.size() > limit)
    throw std::invalid_argument(concat("its command line is longer than ", std::to_string(limit), " characters"));
  if (!batch) return {program, std::move(line)};
  std::array<wchar_t, MAX_PATH> system_folder{};
  check_windows(::GetSystemDirectoryW(system_folder.data(), MAX_PATH) != 0);
  return {fs::path(system_folder.data()) / L"cmd.exe", std::move(line)};
}

struct Pipe {
  OwnedHandle ours;
  OwnedHandle theirs;
};

// Only a named pipe can be overlapped. The child's end is not, as programs expect of their standard streams.
Pipe make_pipe(DWORD our_access) {
  static std::atomic<unsigned> count;
  const std::wstring name = LR"(\\.\pipe\parley-)" + std::to_wstring(::GetCurrentProcessId()) + L"-" +
                            std::to_wstring(Clock::now().time_since_epoch().count()) + L"-" + std::to_wstring(++count);
  OwnedHandle ours =
      own(::CreateNamedPipeW(name.c_str(), our_access | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                             PIPE_REJECT_REMOTE_CLIENTS, 1, pipe_buffer_bytes, pipe_buffer_bytes, 0, nullptr));
  SECURITY_ATTRIBUTES inheritable{sizeof inheritable, nullptr, TRUE};
  const DWORD their_access =
      our_access == PIPE_ACCESS_INBOUND ? GENERIC_WRITE | FILE_READ_ATTRIBUTES : GENERIC_READ | FILE_WRITE_ATTRIBUTES;
  return {std::move(ours), own(::CreateFileW(name.c_str(), their_access, 0, &inheritable, OPEN_EXISTING, 0, nullptr))};
}

OwnedHandle make_job() {
  OwnedHandle job = own(::CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  check_windows(::SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits));
  return job;
}

PROCESS_INFORMATION create_suspended(const Command& command, std::array<HANDLE, 3> streams) {
  const fs::path cwd = to_utf16(command.options.cwd);
  if (std::error_code ignored; !cwd.empty() && !fs::is_directory(cwd, ignored))
    throw std::invalid_argument(concat("there is no folder ", in_quotes(command.options.cwd)));
  const WideEnvironment variables = wide_environment(command.options);
  Invocation invocation = invocation_of(find_program(to_utf16(command.program), cwd, variables), command.arguments);
  std::wstring block;
  for (const auto& [name, value] : variables) block.append(name).append(L"=").append(value) += L'\0';
  block += L'\0';

  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[0];
  startup.StartupInfo.hStdOutput = streams[1];
  startup.StartupInfo.hStdError = streams[2];
  SIZE_T size = 0;
  ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<std::byte> attributes(size);
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  check_windows(::InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size));
  const OnExit delete_attributes([&] { ::DeleteProcThreadAttributeList(startup.lpAttributeList); });
  check_windows(::UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                            streams.data(), sizeof streams, nullptr, nullptr));

  // With no window it also has a console of its own, out of reach of the host's Ctrl+C.
  constexpr DWORD flags =
      CREATE_SUSPENDED | CREATE_NO_WINDOW | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION created{};
  check_windows(::CreateProcessW(invocation.application.c_str(), invocation.line.data(), nullptr, nullptr, TRUE, flags,
                                 block.data(), cwd.empty() ? nullptr : cwd.c_str(), &startup.StartupInfo, &created));
  return created;
}

}  // namespace

Environment environment_for(const SpawnOptions& options) {
  wchar_t* const block = ::GetEnvironmentStringsW();
  check_windows(block != nullptr);
  const OnExit free_block([&] { ::FreeEnvironmentStringsW(block); });
  std::vector<std::string> host;
  for (std::wstring_view entry = block; !entry.empty(); entry = entry.data() + entry.size() + 1)
    host.push_back(to_utf8(entry));
  return child_environment({host.begin(), host.end()}, options);
}

Launched launch_process(const Command& command) try {
  OwnedHandle job = make_job();
  Pipe input = make_pipe(PIPE_ACCESS_OUTBOUND);
  Pipe output = make_pipe(PIPE_ACCESS_INBOUND);
  Pipe errors = make_pipe(PIPE_ACCESS_INBOUND);
  const PROCESS_INFORMATION created =
      create_suspended(command, {input.theirs.get(), output.theirs.get(), errors.theirs.get()});
  OwnedHandle process(created.hProcess);
  const OwnedHandle thread(created.hThread);
  // It joins the job before it runs, so that nothing it starts is outside.
  try {
    check_windows(::AssignProcessToJobObject(job.get(), process.get()));
    check_windows(::ResumeThread(thread.get()) != static_cast<DWORD>(-1));
  } catch (...) {
    ::TerminateProcess(process.get(), 1);
    throw;
  }
  return {std::move(job), std::move(process), std::move(input.ours), std::move(output.ours), std::move(errors.ours)};
} catch (const NotInPath& error) {
  throw ConnectionError(concat("cannot start ", in_quotes(command.program), ": no such program is in PATH"),
                        {.delivery = Delivery::not_sent, .search_path = error.search_path});
} catch (const std::exception& error) {
  throw ConnectionError(concat("cannot start ", in_quotes(command.program), ": ", repair_utf8(error.what())),
                        {.delivery = Delivery::not_sent});
}

}  // namespace parley::internal
