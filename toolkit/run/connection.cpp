#include "toolkit/run/connection.hpp"

#include <algorithm>

#include "client/base/host_variable.hpp"
#include "client/base/text.hpp"
#include "parley/user_input.hpp"

namespace parley::internal::run {

Setup::Setup(const Endpoint& server, const Scenario& scenario, const RunOptions& given)
    : endpoint(server), plan(Plan::of(scenario)), options(given), variables(plan.format) {
  for (const std::string& name : plan.environment) {
    const auto value = options.environment ? options.environment(name) : host_variable(name);
    if (!value) throw UsageError(concat("the run file uses ${env:", name, "}, and that variable is not set"));
    variables.set(concat(environment_prefix, name), *value);
    environment_values.add(*value);
    endpoint.secrets.add(*value);
  }
}

/// Leads the client's callbacks to the inbox of the step that is under way.
struct Connection::Router {
  std::mutex mutex;
  std::weak_ptr<Inbox> current;

  std::shared_ptr<Inbox> inbox() {
    const std::lock_guard lock(mutex);
    return current.lock();
  }

  template <class Request>
  static Handler<Request, ElicitResult> answering(const std::shared_ptr<Router>& self,
                                                  const Handler<Request, ElicitResult>& otherwise) {
    return [self, otherwise](const Request& request, const Reply<ElicitResult>& reply) {
      const auto inbox = self->inbox();
      const auto answer = inbox ? inbox->asked(request.message) : std::nullopt;
      if (!answer && otherwise) {
        otherwise(request, reply);
      } else {
        reply(answer.value_or(ElicitResult::decline()));
      }
    };
  }
};

Connection::Connection(const Setup& setup)
    : router_(std::make_shared<Router>()),
      client_(
          connect_async(with_stderr_log(setup.endpoint, stderr_log_), client_options(setup)).get(setup.options.stop)) {}

ClientOptions Connection::client_options(const Setup& setup) const {
  ClientOptions options = setup.options.client;
  Handlers& handlers = options.handlers;
  if (std::ranges::any_of(setup.plan.steps, [](const Step& step) { return !step.answers.empty(); })) {
    handlers.form = Router::answering(router_, handlers.form);
    if (handlers.url) handlers.url = Router::answering(router_, handlers.url);
  }
  if (setup.plan.roots) {
    std::vector<Root> roots;
    for (const std::string& root : *setup.plan.roots) roots.push_back({file_uri(setup.variables.text(root))});
    handlers.roots = [roots](const RootsRequest& /*request*/) { return roots; };
  }
  options.on_other_notification = [router = router_, theirs = options.on_other_notification](std::string_view method,
                                                                                             const Json& params) {
    if (const auto inbox = router->inbox()) inbox->notified(method, params);
    if (theirs) theirs(method, params);
  };
  options.on_disconnect = [router = router_, theirs = options.on_disconnect](const ConnectionError& why) {
    if (const auto inbox = router->inbox()) inbox->close();
    if (theirs) theirs(why);
  };
  return options;
}

void Connection::deliver_to(const std::shared_ptr<Inbox>& inbox) const {
  const std::lock_guard lock(router_->mutex);
  router_->current = inbox;
}

void Connection::restart(std::size_t seen, const std::stop_token& stop) {
  const std::lock_guard lock(restart_mutex_);
  if (restarts_ != seen) return;
  client_.reconnect_async().get(stop);
  ++restarts_;
}

}  // namespace parley::internal::run
