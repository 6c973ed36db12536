#include "toolkit/hub/observed.hpp"

#include <atomic>
#include <utility>

namespace parley::internal {
namespace {

class ObservingReceiver final : public Receiver {
 public:
  ObservingReceiver(std::shared_ptr<Receiver> client, Loop& loop, const ConnectionObserver& observer)
      : client_(std::move(client)), loop_(loop), ended_(observer.ended) {}
  ObservingReceiver(const ObservingReceiver&) = delete;
  ObservingReceiver& operator=(const ObservingReceiver&) = delete;
  ~ObservingReceiver() override {
    if (!reported_) loop_.post([ended = ended_] { ended(ConnectionError("the connection was dropped")); });
  }

  void closed(ConnectionError why) override {
    if (reported_.exchange(true)) return;
    // The client hears first, and may drop the transport that owns this object.
    Job report = [ended = ended_, why] { ended(why); };
    Loop& loop = loop_;
    std::shared_ptr(client_)->closed(std::move(why));
    loop.post(std::move(report));
  }
  void receive(std::string text) override { client_->receive(std::move(text)); }
  void failed(RequestId id, std::exception_ptr error) override { client_->failed(id, std::move(error)); }
  void oversized(std::string head, std::string tail, Excess excess) override {
    client_->oversized(std::move(head), std::move(tail), excess);
  }
  void expired(std::optional<RequestId> refused) override { client_->expired(refused); }
  void waiting_for_person(bool waiting) override { client_->waiting_for_person(waiting); }
  void server_output(std::string text) override { client_->server_output(std::move(text)); }
  void diagnostic(Diagnostic diagnostic) override { client_->diagnostic(std::move(diagnostic)); }

 private:
  std::shared_ptr<Receiver> client_;
  Loop& loop_;
  std::function<void(const ConnectionError&)> ended_;
  std::atomic<bool> reported_{false};
};

}  // namespace

Endpoint observed(Endpoint endpoint, Loop& loop, ConnectionObserver observer) {
  if (!endpoint.open) return endpoint;
  endpoint.open = [open = std::move(endpoint.open), &loop, observer = std::move(observer)](
                      std::shared_ptr<Receiver> receiver, const Limits& limits) {
    observer.opened();
    return open(std::make_shared<ObservingReceiver>(std::move(receiver), loop, observer), limits);
  };
  return endpoint;
}

}  // namespace parley::internal
