#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/content.hpp"
#include "parley/json.hpp"
#include "parley/revision.hpp"

namespace parley {

/// How a server or client names itself.
struct Implementation {
  std::string name{};
  std::string version{};
  std::optional<std::string> title{};
  std::optional<std::string> description{};
  std::optional<std::string> website_url{};
  std::vector<Icon> icons{};
  Json extra{};

  void fields(auto& field) {
    field.defaulted("name", name);
    field.defaulted("version", version);
    field("title", title);
    field("description", description);
    field("websiteUrl", website_url);
    field.sparse("icons", icons);
    field.rest(extra);
  }
};

/// What a server declared, addressed by dotted paths such as "tools", "resources.subscribe",
/// "extensions.io.modelcontextprotocol/tasks" or "serverInfo.extensions.vendor". Keys may contain dots: at each level
/// the longest matching key wins. A value, safe to keep and to read from any thread.
class Capabilities {
 public:
  Capabilities() = default;
  explicit Capabilities(Json declared, Json server_info = {}, std::vector<std::string> assumed = {});

  /// Whether the path was declared or assumed.
  [[nodiscard]] bool has(std::string_view path) const;
  /// Whether the server itself declared the path, with any value but `null` or `false`.
  [[nodiscard]] bool declares(std::string_view path) const;
  /// The declared value, or null.
  [[nodiscard]] Json get(std::string_view path) const;
  /// Every declared path of the capabilities object, each parent before its children.
  [[nodiscard]] std::vector<std::string> paths() const;
  /// The capabilities object as the server sent it.
  [[nodiscard]] Json json() const { return declared_; }

 private:
  Json declared_;
  Json server_info_;
  std::vector<std::string> assumed_;
};

/// What negotiation found out. A value, safe to keep and to read from any thread.
struct ServerDescription {
  Revision revision = latest_revision;
  Implementation info{};
  std::optional<std::string> instructions{};
  Capabilities capabilities{};
  Json client_capabilities{};  ///< What this client declared to it.
};

}  // namespace parley
