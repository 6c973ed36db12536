#pragma once

#include <memory>
#include <utility>

#include "parley/transport.hpp"

namespace parley::internal {

/// Passes everything on to a client's own receiver. Override what you want to see on its way.
class ForwardingReceiver : public Receiver {
 public:
  explicit ForwardingReceiver(std::shared_ptr<Receiver> client) : client_(std::move(client)) {}

  void receive(std::string text) override { client_->receive(std::move(text)); }
  void receive_during(RequestId id, std::string text) override { client_->receive_during(id, std::move(text)); }
  void closed(ConnectionError why) override { client_->closed(std::move(why)); }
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
};

}  // namespace parley::internal
