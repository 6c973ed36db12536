#include "toolkit/run/stderr_log.hpp"

#include "client/base/tail.hpp"
#include "client/base/utf8.hpp"
#include "toolkit/replay/forwarding_receiver.hpp"

namespace parley::internal::run {
namespace {

/// Room for a stack trace.
constexpr std::size_t shown_stderr_bytes = 4096;
/// More is kept than is shown, so that a secret is still whole when it is redacted.
constexpr std::size_t kept_stderr_bytes = 16 * shown_stderr_bytes;

class StderrTap final : public ForwardingReceiver {
 public:
  StderrTap(std::shared_ptr<Receiver> client, std::shared_ptr<StderrLog> log)
      : ForwardingReceiver(std::move(client)), log_(std::move(log)) {}

  void server_output(std::string text) override {
    log_->add(text);
    ForwardingReceiver::server_output(std::move(text));
  }

 private:
  std::shared_ptr<StderrLog> log_;
};

}  // namespace

void StderrLog::add(std::string_view text) {
  const std::lock_guard lock(mutex_);
  append_to_tail(tail_, text, kept_stderr_bytes);
}

void StderrLog::clear() {
  const std::lock_guard lock(mutex_);
  tail_.clear();
}

std::string StderrLog::text(const Secrets& secrets) const {
  const std::lock_guard lock(mutex_);
  return repair_utf8(last_bytes(secrets.redact(tail_), shown_stderr_bytes));
}

Endpoint with_stderr_log(Endpoint endpoint, const std::shared_ptr<StderrLog>& log) {
  if (!endpoint.open) return endpoint;  // `connect` says what is wrong with it.
  endpoint.open = [open = endpoint.open, log](std::shared_ptr<Receiver> client, const Limits& limits) {
    return open(std::make_shared<StderrTap>(std::move(client), log), limits);
  };
  return endpoint;
}

}  // namespace parley::internal::run
