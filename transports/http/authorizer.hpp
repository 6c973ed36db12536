#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "client/runtime/async.hpp"
#include "parley/secrets.hpp"
#include "transports/http/challenge.hpp"
#include "transports/http/transfer.hpp"

namespace parley::internal {

/// How a token was come by, from the cheapest way to the last resort.
enum class Renewal : std::uint8_t { none, reused, refreshed, granted };

/// Why a request wants another token.
struct Need {
  std::optional<Challenge> refusal{};  ///< Absent when there is no token yet, or it is about to expire.
  std::string refused_token{};
  std::string peer_address{};     ///< Where the refusal came from.
  Renewal tried = Renewal::none;  ///< The best that was refused for this request.
  std::string scope_asked{};      ///< The scope that this request last stepped up to.
  bool may_ask_person = true;

  [[nodiscard]] bool more_scope() const noexcept { return refusal && refusal->error == "insufficient_scope"; }
};

/// What requests are signed with. It never changes, so threads can share it.
struct AccessToken {
  std::string text{};
  std::optional<std::int64_t> renew_at{};  ///< In seconds since 1970.
  /// Set if the token is bound to a key: makes the DPoP proof for one request.
  std::function<std::string(Verb verb, const Url& url, std::string_view nonce)> prove{};
};

/// Keeps the token of an endpoint for all of its connections, whose loops may call the public methods at once. Tokens
/// are obtained one at a time, on a loop of its own. It keeps itself alive only while that goes on, and may be
/// destroyed anywhere. In a forked child, one that the parent has used throws `UsageError`.
class Authorizer : public std::enable_shared_from_this<Authorizer> {
 public:
  Authorizer(const Authorizer&) = delete;
  Authorizer& operator=(const Authorizer&) = delete;
  virtual ~Authorizer();

  /// Whether a request should `renew` before it is sent.
  [[nodiscard]] bool due() const;
  /// Adds the credentials, if there are any.
  void sign(Verb verb, const Url& url, RequestHeaders& headers) const;
  /// Sees every response. Returns true if it gave what a refused request lacked.
  bool learn(const ResponseHead& head);
  /// Empty if there is none.
  [[nodiscard]] std::string token() const;

  /// Starts a renewal, or joins the one under way. `on_person` hears when a person's turn begins and ends.
  Async<Renewal> renew(const Need& need, const std::function<void(bool)>& on_person);

 protected:
  /// `eager` wants a token before the first request.
  Authorizer(const Secrets& secrets, bool eager) : secrets_(secrets), eager_(eager) {}

  // On its own loop.
  /// Always runs to its end, so that a rotated refresh token is not lost. `stop` says that nobody waits any more.
  virtual Async<Renewal> obtain(Need need, std::stop_token stop) = 0;
  /// Throws `AuthorizationError` if it cannot go in a header.
  void set_token(AccessToken token);
  void set_renew_at(std::optional<std::int64_t> time);
  /// While there is no token, requests now go out without one.
  void go_without_token() noexcept { eager_ = false; }
  void set_waiting_for_person(bool waiting);
  [[nodiscard]] Loop& loop() const noexcept { return *loop_; }

 private:
  struct Waiter;
  /// One run of `obtain`.
  struct Attempt {
    Need need;
    Async<Renewal> work{};
    std::stop_source stop{};
    bool waiting_for_person = false;
  };

  [[nodiscard]] std::shared_ptr<const AccessToken> current_token() const;
  [[nodiscard]] std::unique_lock<std::mutex> lock() const;
  void add_waiter(const std::shared_ptr<Waiter>& waiter);
  void remove_waiter(const std::shared_ptr<Waiter>& waiter);
  void start_attempt(const Need& need);
  void end_attempt();

  const Secrets secrets_;
  std::atomic<bool> eager_;

  // The first renewal makes the loop, so it has that connection's clock, and an unused endpoint survives a fork.
  std::once_flag making_loop_;
  std::shared_ptr<Loop> loop_;
  std::atomic<bool> has_loop_{false};

  mutable std::mutex mutex_;  ///< Guards the next two.
  std::shared_ptr<const AccessToken> token_;
  std::string dpop_nonce_;

  // Only its own loop touches these. If there is a waiter, there is an attempt.
  std::optional<Attempt> attempt_;
  std::vector<std::shared_ptr<Waiter>> waiters_;
};

/// Asks a callback for bearer tokens, and adds each to `secrets`.
std::shared_ptr<Authorizer> callback_authorizer(std::function<std::string(const TokenRequest&)> callback,
                                                const Secrets& secrets);

/// Seconds since 1970.
std::int64_t unix_time();

}  // namespace parley::internal
