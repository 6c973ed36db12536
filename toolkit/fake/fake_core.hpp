#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "parley/testing/fake_server.hpp"

namespace parley::testing::detail {

using Continuation = std::function<void(const FakeRequest&, const Json& answer)>;

/// One client's connection to a fake server. Safe from any thread.
class FakeLink {
 public:
  FakeLink(std::shared_ptr<Receiver> receiver, Revision newest, std::weak_ptr<FakeCore> enforcing)
      : revision(newest), enforcer(std::move(enforcing)), receiver_(std::move(receiver)) {}

  std::atomic<Revision> revision;          ///< The server's newest, until a handshake agrees on another.
  const std::weak_ptr<FakeCore> enforcer;  ///< The server, if it enforces its contract.

  [[nodiscard]] bool modern() const { return is_modern(revision); }

  /// Sends a message that has every member but `jsonrpc`.
  void send(const Json& body);
  void send_raw(std::string text);
  void notify(std::string_view method, const Json& params);
  /// Sends a notification if this client asked for its kind, and once for each time that it asked.
  void publish(std::string_view method, const Json& params);
  void close(const ConnectionError& why);

  /// `key` is a URI, or the id of a listen request, whose `filter` says what it wants.
  void subscribe(const Json& key, const Json& filter);
  void unsubscribe(const Json& key);

  /// Keeps a continuation until the client's answer comes, and returns the name to find it by.
  std::string expect_answer(const Json& request, Continuation then);
  /// The continuation and its request, once.
  std::optional<std::pair<Json, Continuation>> take_continuation(const Json& name);

 private:
  std::mutex mutex_;
  std::shared_ptr<Receiver> receiver_;
  std::map<std::string, std::pair<Json, Json>> subscriptions_;
  std::map<std::string, std::pair<Json, Continuation>> continuations_;
  std::size_t asked_ = 0;
};

/// What a fake server knows and does. Safe from any thread. Scripts run with its lock released.
class FakeCore : public std::enable_shared_from_this<FakeCore> {
 public:
  /// Things of one kind that the server lists, in the order in which they were added.
  struct Shelf {
    std::vector<Json> definitions;
    std::map<std::string, std::pair<std::size_t, Script>, std::less<>> by_name;
  };

  explicit FakeCore(FakeOptions initial) : options(std::move(initial)) {}

  std::shared_ptr<FakeLink> accept(std::shared_ptr<Receiver> receiver);
  void receive(const std::shared_ptr<FakeLink>& link, std::string_view text);
  void shelve(std::string_view list, std::string_view name, Json definition, Script script);
  /// The definition of something that was added, or null.
  Json definition_of(std::string_view list, const Json& name);
  std::vector<std::shared_ptr<FakeLink>> live_links();

  std::mutex mutex;
  std::condition_variable message_came;
  FakeOptions options;
  std::map<std::string, Script, std::less<>> scripts;
  std::map<std::string, std::deque<Fault>, std::less<>> faults;
  std::vector<Json> received;
  std::size_t connections = 0;

 private:
  std::optional<Fault> take_fault(std::string_view method);
  void serve(FakeLink& link, const FakeRequest& request);
  void serve_built_in(FakeLink& link, const FakeRequest& request, std::string_view method);
  /// These three answer if the method is theirs, and say whether it was.
  static bool serve_session(FakeLink& link, const FakeRequest& request, std::string_view method);
  bool serve_shelf(const FakeLink& link, const FakeRequest& request, std::string_view method);
  bool serve_declared(const FakeLink& link, const FakeRequest& request, std::string_view method);
  void greet(FakeLink& link, const FakeRequest& request, std::string_view method);
  /// Throws the `RpcError` for a request that the contract does not allow.
  void admit(const FakeLink& link, const FakeRequest& request, std::string_view method);
  /// What serves a name, or nothing if it is unknown. A resource may be one of a template.
  std::optional<Script> script_for(std::string_view list, const Json& name);

  std::map<std::string, Shelf, std::less<>> shelves_;
  std::vector<std::weak_ptr<FakeLink>> links_;
};

}  // namespace parley::testing::detail
