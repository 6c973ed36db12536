#include <algorithm>

#include "parley/server.hpp"

namespace parley {
namespace {

bool is_within(std::string_view path, std::string_view parent) {
  return path.starts_with(parent) && (path.size() == parent.size() || path[parent.size()] == '.');
}

const Json* value_at(const Json& object, std::string_view path) {
  for (std::size_t end = path.size(); end != std::string_view::npos && end != 0; end = path.rfind('.', end - 1))
    if (const Json* member = object.find(path.substr(0, end)))
      return end == path.size() ? member : value_at(*member, path.substr(end + 1));
  return nullptr;
}

bool counts_as_declared(const Json& value) { return !value.is_null() && value != false; }

/// Each path repeats its parents, so a list of them all could be far larger than the declaration. No real capability's
/// path comes near this length, and `get` still reaches what lies below one that does.
constexpr std::size_t longest_parent_path = 200;

void collect_paths(const Json& object, const std::string& prefix, std::vector<std::string>& paths) {
  for (const auto& [key, value] : object.members()) {
    if (!counts_as_declared(value)) continue;
    const std::string path = prefix + std::string(key);
    paths.push_back(path);
    if (path.size() <= longest_parent_path) collect_paths(value, path + '.', paths);
  }
}

}  // namespace

Capabilities::Capabilities(Json declared, Json server_info, std::vector<std::string> assumed)
    : declared_(declared.is_object() ? std::move(declared) : Json()),
      server_info_(std::move(server_info)),
      assumed_(std::move(assumed)) {}

bool Capabilities::has(std::string_view path) const {
  return declares(path) ||
         std::ranges::any_of(assumed_, [&](const std::string& assumed) { return is_within(assumed, path); });
}

bool Capabilities::declares(std::string_view path) const { return counts_as_declared(get(path)); }

Json Capabilities::get(std::string_view path) const {
  constexpr std::string_view info = "serverInfo.";
  const Json* value = is_within(path, "serverInfo.extensions") ? value_at(server_info_, path.substr(info.size()))
                                                               : value_at(declared_, path);
  return value != nullptr ? *value : nullptr;
}

std::vector<std::string> Capabilities::paths() const {
  std::vector<std::string> all;
  collect_paths(declared_, "", all);
  return all;
}

}  // namespace parley
