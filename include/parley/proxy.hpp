#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <tuple>

#include "parley/client.hpp"
#include "parley/diff.hpp"
#include "parley/members.hpp"

// What the headers from `parley generate` stand on.
namespace parley {

/// One method's part of a contract.
struct ProxyMethod {
  Action action;           ///< `call_tool`, `get_prompt` or `read_resource`.
  const char* definition;  ///< The tool, prompt or template, as JSON.
};

/// Makes the calls of a generated `Server`, each after a comparison of its definition with the live one. It is a cheap
/// handle, safe from any thread. Like a facade it may outlive its client, after which calls fail.
class Proxy {
 public:
  /// Sends nothing. `methods` must be static, and the other functions take positions in it.
  Proxy(const Client& client, std::span<const ProxyMethod> methods);

  Call<ToolResult> call_tool(std::size_t method, Arguments arguments, CallOptions&& options) const;
  template <class Result>
  Call<Result> call_tool(std::size_t method, Arguments arguments, CallOptions&& options) const {
    return call_tool(method, std::move(arguments), std::move(options)).template as<read<Result>>();
  }
  Call<PromptResult> get_prompt(std::size_t method, Arguments arguments, CallOptions&& options) const;
  Call<ReadResult> read_resource(std::size_t method, const Arguments& variables, CallOptions&& options) const;

  /// Lists afresh, and compares every method. Throws `ContractError` for breaking changes, and returns any others.
  Diff verify(CallOptions options) const;

 private:
  struct State;

  /// The type follows the output schema, so there is no wrapper to look into.
  template <class Result>
  static Result read(const ToolResult& result) {
    return detail::read_result_as<Result>(result, [] { return true; });
  }

  std::shared_ptr<State> state_;
};

}  // namespace parley
