#pragma once

#include <map>
#include <string>
#include <string_view>

namespace parley::internal {

/// The cookies of one server, by which a load balancer keeps a session on its node. Every request goes to that one
/// origin, so `Domain` and `Path` have nothing to choose between.
class Cookies {
 public:
  /// Takes the value of a `Set-Cookie` header: https://www.rfc-editor.org/rfc/rfc6265#section-5.2
  void set(std::string_view header);
  /// The value for a `Cookie` header, after the application's own.
  [[nodiscard]] std::string header(std::string_view own) const;
  [[nodiscard]] bool empty() const noexcept { return values_.empty(); }

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace parley::internal
