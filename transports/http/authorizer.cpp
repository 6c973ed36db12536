#include "transports/http/authorizer.hpp"

#include "client/base/text.hpp"
#include "client/runtime/outside.hpp"

namespace parley::internal {
namespace {

class CallbackAuthorizer final : public Authorizer {
 public:
  explicit CallbackAuthorizer(std::function<std::string(const TokenRequest&)> callback)
      : callback_(std::move(callback)) {}

  [[nodiscard]] bool due() const override { return token().empty(); }
  void sign(Verb /*verb*/, const Url& /*url*/, RequestHeaders& headers) const override {
    if (!token().empty()) headers.add("Authorization", "Bearer " + token());
  }

 private:
  Async<Renewal> obtain(Need need, std::stop_source stop) override {
    const TokenRequest request{.refused = need.refusal.has_value(), .scope = need.refusal ? need.refusal->scope : ""};
    auto asking = outside(
        *Loop::current(), [self = shared_from_this(), this, request] { return callback_(request); }, stop.get_token());
    const std::string answer = co_await asking;
    const std::string_view fresh = trim_space(answer);
    if (fresh.empty()) throw AuthorizationError("the token callback returned no token");
    if (fresh == token()) co_return Renewal::none;
    set_token(fresh);
    co_return Renewal::granted;
  }

  std::function<std::string(const TokenRequest&)> callback_;
};

/// The exception being handled, as one of Parley's: callbacks and stores may throw anything.
std::exception_ptr current_authorization_error() {
  try {
    throw;
  } catch (const Error&) {
    return std::current_exception();
  } catch (const std::exception& error) {
    return std::make_exception_ptr(AuthorizationError(concat("could not get a token: ", error.what())));
  } catch (...) {
    return std::make_exception_ptr(AuthorizationError("could not get a token: a callback threw"));
  }
}

}  // namespace

Async<Renewal> Authorizer::renew(const Need& need, const std::function<void(bool)>& on_person) {
  for (;;) {
    const bool own = !flight_;
    if (own) take_off(need);
    const std::shared_ptr<Flight> flight = flight_;
    const bool abandoned = flight->stop.stop_requested();
    co_await follow(*flight, on_person);
    // Another request's failure stands for this one only if it asked for the same, and tried as hard.
    const Need& theirs = flight->need;
    const bool stands = own || (!abandoned && theirs.refusal == need.refusal && theirs.tried >= need.tried &&
                                (theirs.may_ask_person || !need.may_ask_person));
    if (stands && flight->error) std::rethrow_exception(flight->error);
    if (stands) co_return flight->outcome;
    if (flight->outcome != Renewal::none) co_return Renewal::reused;
  }
}

void Authorizer::take_off(const Need& need) {
  flight_ = std::make_shared<Flight>(Flight{.need = need});
  flight_->work = obtain(need, flight_->stop);
  Loop::current()->defer([self = shared_from_this()] {
    self->flight_->work.start([self] {
      const std::shared_ptr<Flight> flight = std::move(self->flight_);
      try {
        flight->outcome = flight->work.result();
      } catch (...) {
        flight->error = current_authorization_error();
      }
      self->changed_.raise();
    });
  });
}

Async<> Authorizer::follow(Flight& flight, const std::function<void(bool)>& on_person) {
  bool told = false;
  ++flight.waiters;
  const OnExit leave([&] {
    if (told) on_person(false);
    if (--flight.waiters == 0) flight.stop.request_stop();
  });
  while (flight_.get() == &flight) {
    if (told != flight.waiting_for_person) on_person(told = flight.waiting_for_person);
    co_await changed_.next();
  }
}

void Authorizer::set_token(std::string_view token) {
  if (!is_header_value(token)) throw AuthorizationError("the token has a line break or another control character");
  token_ = token;
}

void Authorizer::set_waiting_for_person(bool waiting) {
  flight_->waiting_for_person = waiting;
  changed_.raise();
}

std::shared_ptr<Authorizer> callback_authorizer(std::function<std::string(const TokenRequest&)> callback) {
  return std::make_shared<CallbackAuthorizer>(std::move(callback));
}

void redact(std::string& text, std::string_view secret) {
  constexpr std::size_t shortest_secret = 8;
  if (secret.size() < shortest_secret) return;
  std::string clean;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find(secret, from)) != std::string::npos; from = at + secret.size())
    clean.append(text, from, at - from).append("[redacted]");
  text.replace(0, from, clean);
}

}  // namespace parley::internal
