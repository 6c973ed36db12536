#pragma once

#include <boost/intrusive/list.hpp>
#include <map>
#include <string>

#include "client/session/operation.hpp"
#include "parley/error.hpp"

namespace parley::internal {

/// The requests that a legacy server sent and handlers are working on. Use it only on the loop.
///
/// Such a request does not name the call that caused it. Unless the transport can tell, that may be any of ours that
/// was in flight when it came. While its handler works, their clocks stand still.
class ServerRequests {
 public:
  /// One of our requests in flight. Destroying it before `answered` means that its call was given up.
  class PossibleCause
      : public boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
   public:
    PossibleCause(ServerRequests& owner, Operation& operation, RequestId id);
    PossibleCause(const PossibleCause&) = delete;
    PossibleCause& operator=(const PossibleCause&) = delete;
    ~PossibleCause() { owner_.cause_ended(*this); }

    void answered() noexcept { given_up_ = false; }

   private:
    friend class ServerRequests;
    ServerRequests& owner_;
    const RequestId id_;
    ClockPause pause_;
    bool given_up_ = true;
  };

  ServerRequests(Session& session, Loop& loop) noexcept : session_(session), update_timer_(loop) {}

  /// `cause` is the request of ours in whose response this one came, if that is known.
  void receive(const Json& id, std::string_view method, const Json& params, std::optional<RequestId> cause);
  /// Stops the handler, and sends no reply.
  void cancel(const Json& id);
  void cancel_all();

 private:
  struct Open {
    Json id;
    RequestId cause = 0;  ///< The one that caused it, or else the latest that could have.
    bool cause_is_known = false;
    bool started = false;
    bool cause_given_up = false;  ///< One that could have caused it was. It then holds no other call's clocks.
    Async<> serving{};
  };

  Async<> serve(Open& request, std::string method, Json params);
  void refuse(const Json& id, const RpcError& error);
  void cause_ended(PossibleCause& cause);
  void update_clocks_soon();
  void update_clocks();

  Session& session_;
  std::map<std::string, Open> open_;
  boost::intrusive::list<PossibleCause, boost::intrusive::constant_time_size<false>> causes_;  ///< Oldest first.
  bool any_cause_given_up_ = false;
  Timer update_timer_;
};

}  // namespace parley::internal
