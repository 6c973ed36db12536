#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/base/deep_work.hpp"
#include "parley/transport.hpp"

namespace parley::internal {

/// The text as a header value: itself if that is safe, and otherwise in the protocol's base64 form.
std::string header_value(std::string_view text);

/// The arguments that a tool's input schema marks with `x-mcp-header`.
class MirroredArguments {
 public:
  explicit MirroredArguments(const Json& input_schema);

  /// Why the annotations are invalid, which makes the tool unusable over HTTP. Empty when they are fine.
  [[nodiscard]] const std::string& fault() const noexcept { return fault_; }
  /// Adds an `Mcp-Param-*` header for each marked argument that has a value. Throws `ValidationError` for one that a
  /// header cannot carry.
  void append(const Json& arguments, Headers& headers) const;

 private:
  struct Rule {
    std::string name;
    std::vector<std::string> path;
  };
  void scan(const Json& schema, std::vector<std::string_view>& path, bool reachable, const StackLimit& stack);
  void add(const Json& schema, const std::vector<std::string_view>& path, bool reachable);

  std::vector<Rule> rules_;
  std::string fault_;
};

}  // namespace parley::internal
