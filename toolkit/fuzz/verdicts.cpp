#include "toolkit/fuzz/verdicts.hpp"

#include <utility>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "parley/schema.hpp"

namespace parley::internal::fuzz {
namespace {

// Frameworks turn some failures into `isError`, which is then not the tool's own. These match how such text starts.

/// The official Python and TypeScript SDKs check a result against its schema before they send it.
constexpr std::string_view broken_output_text = R"((MCP error -\d+: )?Output validation error)";

/// Tools raise exceptions on purpose too, so only the words of Python's and JavaScript's own runtimes count.
constexpr std::string_view runtime_error_text =
    R"(Error (calling|executing) tool \S+ ((float |integer |float floor )?(division|modulo)( or modulo)? by zero|)"
    R"(\w+ index out of range|pop from empty|'\w+' (object|codec) |unsupported operand|can only concatenate|)"
    R"(maximum recursion depth|math (domain|range) error|invalid literal for|could not convert string|)"
    R"((not enough|too many) values to unpack|\w+\(\) (arg|iterable argument) is |cannot access local variable|)"
    R"(('\S*'|-?\d+)$|.{0,30} too large (to|for) |cannot convert float|date value out of range|range\(\) arg 3|)"
    R"(name '\w+' is not defined)|Cannot (read|set) properties of |Maximum call stack size|MCP error -32603)";

Schema text_starting(std::string_view pattern) { return Schema(Json{{"pattern", concat("^(", pattern, ")")}}); }

/// The first words, without the numbers and quoted text that may come from the input.
std::string gist(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string words;
  bool quoted = false;
  char previous = ' ';
  for (const char character : text) {
    const bool in_word = is_alphanumeric_or(std::exchange(previous, character), "");
    if (character == '"' || character == '\'') quoted = !quoted && !in_word;
    const char letter = lower_ascii(character);
    if (!quoted && letter >= 'a' && letter <= 'z' && words.size() < longest) words += letter;
  }
  return words;
}

Failure failure(FuzzFault kind, std::string message, std::string_view essence) {
  return {kind, std::move(message), gist(essence)};
}

Failure accepted(const Violation& violation) {
  return failure(FuzzFault::accepted_invalid,
                 concat("it accepted arguments in which ", violation.pointer.empty() ? "the whole" : violation.pointer,
                        " ", violation.message),
                 violation.pointer);
}

}  // namespace

std::optional<Failure> failure_in(const ToolResult& result, const std::optional<Violation>& violation) {
  if (!result.is_error) return violation ? std::optional(accepted(*violation)) : std::nullopt;
  static const Schema broken_output = text_starting(broken_output_text);
  static const Schema runtime_error = text_starting(runtime_error_text);
  const Json text = result.text();
  if (!violation && broken_output.validate(text).status == Verdict::Status::valid)
    return failure(FuzzFault::invalid_result, result.text(), {});
  if (runtime_error.validate(text).status == Verdict::Status::valid)
    return failure(FuzzFault::internal_error, result.text(), text.as_string());
  return std::nullopt;
}

std::optional<Failure> failure_in(const Error& error, const std::optional<Violation>& violation, bool connected) {
  const Json details = error.to_json();
  switch (error.kind()) {
    case ErrorKind::timeout:
      return failure(FuzzFault::hang, error.what(), {});
    case ErrorKind::rpc:
      if (details["code"] != rpc_code::internal_error) return std::nullopt;
      return failure(FuzzFault::internal_error, error.what(), dynamic_cast<const RpcError&>(error).message());
    case ErrorKind::connection: {
      const std::optional<int> status = dynamic_cast<const ConnectionError&>(error).facts().http_status;
      if (!status || !connected) return failure(FuzzFault::crash, error.what(), {});
      return *status >= 500 ? std::optional(failure(FuzzFault::internal_error, error.what(), {})) : std::nullopt;
    }
    case ErrorKind::validation:
      if (!details.contains("result")) return std::nullopt;
      if (violation) return accepted(*violation);
      return failure(FuzzFault::invalid_result, error.what(), details["violations"][0]["pointer"].string_or({}));
    case ErrorKind::protocol:
      // A huge input may fairly get an answer that is past this client's limits.
      if (violation || dynamic_cast<const LimitError*>(&error) != nullptr) return std::nullopt;
      return failure(FuzzFault::invalid_result, error.what(), error.what());
    default:
      return std::nullopt;
  }
}

Json expectation_against(FuzzFault kind) {
  Json own_error = {{"isError", true}};
  if (kind == FuzzFault::invalid_result) own_error.set("matches", concat("^(?!", broken_output_text, ")"));
  if (kind == FuzzFault::internal_error) own_error.set("matches", concat("^(?!", runtime_error_text, ")"));
  Json sound = Json::array({own_error});
  sound.push_back({{"error", kind == FuzzFault::internal_error ? Json(rpc_code::invalid_params) : Json("rpc")}});
  // The fix may be a narrower input schema, which then stops the call before it is sent.
  if (kind == FuzzFault::invalid_result)
    sound.push_back({{"error", {{"kind", "validation"}, {"message", {{"$contains", "the arguments do not fit"}}}}}});
  if (kind != FuzzFault::accepted_invalid) sound.push_back({{"isError", false}});
  return {{"anyOf", sound}};
}

}  // namespace parley::internal::fuzz
