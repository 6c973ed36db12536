#include "cli/advice.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/text.hpp"

namespace parley::cli {
namespace {

bool looks_like_config(std::string_view word) {
  return word.find('=') == std::string_view::npos &&
         (word.ends_with(".json") || word.ends_with(".jsonc") || word.ends_with(".toml"));
}

}  // namespace

bool is_web_address(std::string_view word) {
  const std::string lower = lower_case(word);
  return lower.starts_with("http://") || lower.starts_with("https://");
}

void refuse_misplaced_server(const Invocation& given) {
  const Command& command = *given.command;
  std::span<const std::string> spare;
  if (!given.program.empty()) {
    spare = std::span(given.program).first(1);
  } else if (given.operands.size() > command.least) {
    spare = given.operands;
  }
  if (std::ranges::any_of(spare, is_web_address)) throw UsageError("a server's URL goes after --url");
  const bool takes_json_files = given.program.empty() && command.operands.find(".json") != std::string_view::npos;
  if (!takes_json_files && !spare.empty() && looks_like_config(spare.back()))
    throw UsageError("a file that lists servers goes after --config");
}

std::string with_command_line_advice(std::string_view sentence, const Json& error) {
  constexpr std::string_view advice = "add the capability to `assume`.";
  if (error["kind"] != "capability" || !sentence.ends_with(advice)) return std::string(sentence);
  sentence.remove_suffix(advice.size());
  return std::string(sentence).append("pass --assume ").append(error["capability"].as_string());
}

}  // namespace parley::cli
