#include "transports/http/authorizer.hpp"

#include "client/base/text.hpp"
#include "client/runtime/outside.hpp"
#include "client/runtime/running_call.hpp"

namespace parley::internal {
namespace {

class CallbackAuthorizer final : public Authorizer {
 public:
  CallbackAuthorizer(std::function<std::string(const TokenRequest&)> callback, const Secrets& secrets)
      : Authorizer(secrets, true), callback_(std::move(callback)) {}

 private:
  Async<Renewal> obtain(Need need, std::stop_token stop) override {
    const TokenRequest request{.refused = need.refusal.has_value(), .scope = need.refusal ? need.refusal->scope : ""};
    auto asking = outside(
        loop(), [self = shared_from_this(), this, request] { return ask(request); }, stop);
    const std::string answer = co_await asking;
    const std::string_view fresh = trim_space(answer);
    if (fresh.empty()) throw AuthorizationError("the token callback returned no token");
    if (fresh == token()) co_return Renewal::none;
    set_token({.text = std::string(fresh)});
    co_return Renewal::granted;
  }

  std::string ask(const TokenRequest& request) {
    // A callback that nobody waits for any more may still be running.
    const std::lock_guard one_at_a_time(asking_);
    return callback_(request);
  }

  std::mutex asking_;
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

/// Another request's result stands for this one only if it asked for the same, and tried as hard.
bool stands_for(const Need& theirs, const Need& ours) {
  return theirs.refusal == ours.refusal && theirs.tried >= ours.tried &&
         (theirs.may_ask_person || !ours.may_ask_person);
}

}  // namespace

/// A request that waits for a renewal. The methods are for the authorizer's loop, and post to the request's.
struct Authorizer::Waiter : std::enable_shared_from_this<Waiter> {
  explicit Waiter(Need wanted) : need(std::move(wanted)) {}

  void tell_of_person(bool waiting) {
    loop->post([self = shared_from_this(), waiting] {
      self->waiting_for_person = waiting;
      self->changed.raise();
    });
  }
  void finish(Renewal renewal, std::exception_ptr failure = nullptr) {
    loop->post([self = shared_from_this(), renewal, failure = std::move(failure)] {
      self->outcome = renewal;
      self->error = failure;
      self->changed.raise();
    });
  }

  const Need need;
  const std::shared_ptr<Loop> loop = Loop::current()->shared_from_this();
  // Only that loop touches these.
  Signal changed;
  bool waiting_for_person = false;
  std::optional<Renewal> outcome;
  std::exception_ptr error;
};

Authorizer::~Authorizer() {
  if (loop_ && loop_->inherited()) abandon_inherited(std::move(loop_));
}

std::unique_lock<std::mutex> Authorizer::lock() const {
  // A forked child could find the mutex locked for ever.
  if (has_loop_) refuse_if_inherited(*loop_);
  return std::unique_lock(mutex_);
}

std::shared_ptr<const AccessToken> Authorizer::current_token() const {
  const auto locked = lock();
  return token_;
}

std::string Authorizer::token() const {
  const auto current = current_token();
  return current ? current->text : std::string();
}

bool Authorizer::due() const {
  const auto current = current_token();
  return current ? current->renew_at && unix_time() >= *current->renew_at : eager_.load();
}

void Authorizer::sign(Verb verb, const Url& url, RequestHeaders& headers) const {
  auto locked = lock();
  const std::shared_ptr<const AccessToken> current = token_;
  const std::string nonce = dpop_nonce_;
  locked.unlock();
  if (!current) return;
  headers.add("Authorization", concat(current->prove ? "DPoP " : "Bearer ", current->text));
  if (current->prove) headers.add("DPoP", current->prove(verb, url, nonce));
}

// https://www.rfc-editor.org/rfc/rfc9449#section-9
bool Authorizer::learn(const ResponseHead& head) {
  if (head.dpop_nonce.empty()) return false;
  const auto locked = lock();
  dpop_nonce_ = head.dpop_nonce;
  return token_ && token_->prove && parse_challenge(head.challenges).error == "use_dpop_nonce";
}

Async<Renewal> Authorizer::renew(const Need& need, const std::function<void(bool)>& on_person) {
  std::call_once(making_loop_, [this] {
    loop_ = Loop::create();
    has_loop_ = true;
  });
  refuse_if_inherited(*loop_);
  const auto self = shared_from_this();
  const auto waiter = std::make_shared<Waiter>(need);
  loop_->post([self, waiter] { self->add_waiter(waiter); });

  bool told_of_person = false;
  const OnExit leave([&] {
    if (told_of_person) on_person(false);
    if (!waiter->outcome) loop_->post([self, waiter] { self->remove_waiter(waiter); });
  });
  Signal& changed = waiter->changed;
  while (!waiter->outcome) {
    if (told_of_person != waiter->waiting_for_person) {
      told_of_person = waiter->waiting_for_person;
      on_person(told_of_person);
    }
    co_await changed;
  }
  if (waiter->error) std::rethrow_exception(waiter->error);
  co_return *waiter->outcome;
}

void Authorizer::add_waiter(const std::shared_ptr<Waiter>& waiter) {
  const Need& need = waiter->need;
  const bool renewed_meanwhile = need.refusal ? need.refused_token != token() : !due();
  if (renewed_meanwhile) {
    waiter->finish(Renewal::reused);
    return;
  }
  waiters_.push_back(waiter);
  if (!attempt_) {
    start_attempt(need);
  } else if (attempt_->waiting_for_person) {
    waiter->tell_of_person(true);
  }
}

void Authorizer::remove_waiter(const std::shared_ptr<Waiter>& waiter) {
  if (std::erase(waiters_, waiter) != 0 && waiters_.empty()) attempt_->stop.request_stop();
}

void Authorizer::start_attempt(const Need& need) {
  attempt_.emplace(Attempt{.need = need});
  attempt_->work = obtain(need, attempt_->stop.get_token());
  loop_->defer([self = shared_from_this()] { self->attempt_->work.start([self] { self->end_attempt(); }); });
}

void Authorizer::end_attempt() {
  Attempt attempt = std::move(*attempt_);
  attempt_.reset();
  Renewal outcome = Renewal::none;
  std::exception_ptr error;
  try {
    outcome = attempt.work.result();
  } catch (...) {
    error = current_authorization_error();
  }
  for (const std::shared_ptr<Waiter>& waiter : std::exchange(waiters_, {})) {
    if (!attempt.stop.stop_requested() && stands_for(attempt.need, waiter->need)) {
      waiter->finish(outcome, error ? secrets_.redact_error(error) : nullptr);
    } else if (outcome != Renewal::none) {
      waiter->finish(Renewal::reused);
    } else {
      waiter->tell_of_person(false);
      add_waiter(waiter);
    }
  }
}

void Authorizer::set_token(AccessToken token) {
  secrets_.add(token.text);
  if (!is_header_value(token.text)) throw AuthorizationError("the token has a line break or another control character");
  auto fresh = std::make_shared<const AccessToken>(std::move(token));
  const auto locked = lock();
  token_ = std::move(fresh);
}

void Authorizer::set_renew_at(std::optional<std::int64_t> time) {
  AccessToken changed = *current_token();
  changed.renew_at = time;
  set_token(std::move(changed));
}

void Authorizer::set_waiting_for_person(bool waiting) {
  attempt_->waiting_for_person = waiting;
  for (const std::shared_ptr<Waiter>& waiter : waiters_) waiter->tell_of_person(waiting);
}

std::shared_ptr<Authorizer> callback_authorizer(std::function<std::string(const TokenRequest&)> callback,
                                                const Secrets& secrets) {
  return std::make_shared<CallbackAuthorizer>(std::move(callback), secrets);
}

std::int64_t unix_time() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace parley::internal
