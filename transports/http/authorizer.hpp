#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "client/runtime/async.hpp"
#include "transports/http/challenge.hpp"
#include "transports/http/transfer.hpp"

namespace parley::internal {

/// How a token was come by, from the cheapest way to the last resort.
enum class Renewal : std::uint8_t { none, reused, refreshed, granted };

/// Why a request wants another token.
struct Need {
  std::optional<Challenge> refusal{};  ///< Absent when there is no token yet, or it is about to expire.
  std::string peer_address{};          ///< Where the refusal came from.
  Renewal tried = Renewal::none;       ///< The best that was refused for this request.
  std::string scope_asked{};           ///< The scope that this request last stepped up to.
  bool may_ask_person = true;

  [[nodiscard]] bool more_scope() const noexcept { return refusal && refusal->error == "insufficient_scope"; }
};

/// Keeps the token of an endpoint, for all of its connections, and gets one new token at a time. Use it only on the
/// loop. It may be destroyed anywhere.
class Authorizer : public std::enable_shared_from_this<Authorizer> {
 public:
  virtual ~Authorizer() = default;

  /// Whether a request should `renew` before it is sent.
  [[nodiscard]] virtual bool due() const = 0;
  /// Adds the credentials, if there are any.
  virtual void sign(Verb verb, const Url& url, RequestHeaders& headers) const = 0;
  /// Sees every response. Returns true if it gave what a refused request lacked.
  virtual bool learn(const ResponseHead& /*head*/) { return false; }

  [[nodiscard]] const std::string& token() const noexcept { return token_; }

  /// Starts a renewal, or joins the one under way. `on_person` hears when a person's turn begins and ends.
  Async<Renewal> renew(const Need& need, const std::function<void(bool)>& on_person);

 protected:
  /// Always runs to its end, so that a rotated refresh token is not lost. `stop` says that nobody waits any more.
  virtual Async<Renewal> obtain(Need need, std::stop_source stop) = 0;
  /// Throws `AuthorizationError` if it cannot go in a header.
  void set_token(std::string_view token);
  void set_waiting_for_person(bool waiting);

 private:
  struct Flight {
    Need need;
    Async<Renewal> work{};
    std::stop_source stop{};
    std::size_t waiters = 0;
    bool waiting_for_person = false;
    Renewal outcome = Renewal::none;
    std::exception_ptr error{};
  };

  void take_off(const Need& need);
  Async<> follow(Flight& flight, const std::function<void(bool)>& on_person);

  std::string token_;
  std::shared_ptr<Flight> flight_;
  Broadcast changed_;
};

/// Asks a callback for bearer tokens.
std::shared_ptr<Authorizer> callback_authorizer(std::function<std::string(const TokenRequest&)> callback);

/// Replaces each occurrence of a secret in outside text. One too short to be told from ordinary words is left.
void redact(std::string& text, std::string_view secret);

}  // namespace parley::internal
