#include "client/session/gate.hpp"

#include <algorithm>

#include "parley/error.hpp"

namespace parley::internal {
namespace {

bool is_backed(const Method* method, const ServerDescription& server) {
  return method != nullptr && (method->capability.empty() || server.capabilities.has(method->capability));
}

}  // namespace

void Gate::record(ServerDescription server, std::string_view fallback_name, std::string_view given_name) {
  const std::lock_guard lock(mutex_);
  for (std::size_t action = 0; action < action_count; ++action) {
    const Method* method = find_method(static_cast<Action>(action), server.revision);
    permitted_[action] = is_backed(method, server) ? method : nullptr;
  }
  name_ = server.info.name.empty() ? fallback_name : server.info.name;
  given_name_ = given_name;
  server_ = std::make_shared<const ServerDescription>(std::move(server));
}

std::shared_ptr<const ServerDescription> Gate::server() const {
  const std::lock_guard lock(mutex_);
  return server_;
}

const Method& Gate::refuse(Action action) const {
  const auto described = server();
  const Method* method = find_method(action, described->revision);
  // A reconnect on another thread may have just allowed it.
  if (is_backed(method, *described)) return *method;
  if (method != nullptr) throw_missing({std::string(method->capability)}, method->name);
  throw_missing({}, std::ranges::find(method_table(), action, &Method::action)->name);
}

bool Gate::permits(const Method& method) const {
  const auto described = server();
  return method.in(described->revision) && is_backed(&method, *described);
}

const Method& Gate::admit(const Method& method) const {
  const auto described = server();
  if (!is_backed(&method, *described)) throw_missing({std::string(method.capability)}, method.name);
  if (!method.in(described->revision)) throw_missing({}, method.name);
  return method;
}

void Gate::require(const std::vector<std::string>& paths, std::string_view method) const {
  std::vector<std::string> missing = paths;
  std::erase_if(missing, [described = server()](const std::string& path) { return described->capabilities.has(path); });
  if (!missing.empty()) throw_missing(missing, method);
}

void Gate::throw_missing(const std::vector<std::string>& missing, std::string_view method) const {
  const std::lock_guard lock(mutex_);
  const CapabilityError error(missing, method, name_, server_->revision, server_->capabilities.json());
  std::rethrow_exception(with_server_name(std::make_exception_ptr(error), given_name_));
}

}  // namespace parley::internal
