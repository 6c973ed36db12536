// Windows gives a program one line of text, which the program splits into arguments itself. Writing that line takes no
// system call, so this is built and tested everywhere.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace parley::internal {

/// The line that the C runtime splits back into exactly these words.
std::string program_command_line(std::string_view program, const std::vector<std::string>& arguments);

/// The line that makes cmd.exe run a .cmd or .bat file, so that a program to which it passes `%*` gets exactly these
/// arguments. Throws `std::invalid_argument` for text that cmd.exe would change or run.
std::string batch_command_line(std::string_view script, const std::vector<std::string>& arguments);

}  // namespace parley::internal
