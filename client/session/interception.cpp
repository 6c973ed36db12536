#include "client/session/interception.hpp"

#include "client/session/session.hpp"

namespace parley::internal {

Intercepted intercept(const Operation& operation, Revision revision, std::string_view method, const Json& params) {
  Session& session = operation.session();
  const CallOptions& options = operation.options();
  InterceptedRequest request{.server = session.options().name,
                             .endpoint = session.endpoint(),
                             .revision = revision,
                             .method = method,
                             .params = params,
                             .tag = options.tag,
                             .context = operation.context(),
                             .meta = options.meta,
                             .headers = options.headers};
  Interceptor::OnOutcome theirs = session.options().interceptor.on_request(request);
  Intercepted intercepted{std::move(request.meta), std::move(request.headers), nullptr};
  if (!theirs) return intercepted;

  // A request that fails before it has an exchange drops this unused, and the interceptor is still owed an outcome.
  struct Owed {
    Observers& observers;
    Interceptor::OnOutcome callback;

    void report(const RequestOutcome& outcome) noexcept {
      try {
        std::exchange(callback, nullptr)({outcome.id, outcome.result, observers.reportable(outcome.error)});
      } catch (...) {
        observers.diagnostic(
            {DiagnosticKind::handler_failed, "the interceptor threw: " + message_of(std::current_exception())});
      }
    }
    ~Owed() {
      if (callback) report({0, nullptr, std::make_exception_ptr(UsageError("the request could not be written"))});
    }
  };
  const std::shared_ptr<Owed> owed(new Owed{session.observers(), std::move(theirs)});
  intercepted.on_outcome = [owed](const RequestOutcome& outcome) { owed->report(outcome); };
  return intercepted;
}

}  // namespace parley::internal
