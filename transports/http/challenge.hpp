#pragma once

#include <string>
#include <string_view>

namespace parley::internal {

/// What the Bearer and DPoP challenges of a `WWW-Authenticate` header say. Other schemes are passed over.
struct Challenge {
  bool bearer = false;
  bool dpop = false;
  std::string error{};
  std::string description{};
  std::string scope{};
  std::string resource_metadata{};
  friend bool operator==(const Challenge&, const Challenge&) = default;
};

/// Reads what it can of any text. Where challenges disagree, the first to give a parameter wins.
Challenge parse_challenge(std::string_view header);

}  // namespace parley::internal
