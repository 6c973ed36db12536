#pragma once

#include <map>
#include <string>
#include <string_view>

#include "client/runtime/async.hpp"
#include "parley/error.hpp"

namespace parley::internal {

class Session;

/// The requests that a server sent and handlers are working on. Use it only on the loop.
class ServerRequests {
 public:
  explicit ServerRequests(Session& session) noexcept : session_(session) {}

  void receive(const Json& id, std::string_view method, const Json& params);
  /// Stops the handler, and sends no reply.
  void cancel(const Json& id) { running_.erase(id.dump()); }
  void cancel_all() { running_.clear(); }

 private:
  Async<> serve(Json id, std::string method, Json params);
  void refuse(const Json& id, const RpcError& error);

  Session& session_;
  std::map<std::string, Async<>> running_;
};

}  // namespace parley::internal
