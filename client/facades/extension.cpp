#include "parley/extension.hpp"

#include "client/session/feeds.hpp"

namespace parley {

using internal::Operation;
using internal::Subscriber;

void ResultReader::tolerate(DiagnosticKind kind, std::string message) const {
  operation_.tolerate(kind, std::move(message));
}

std::string ResultReader::header_fault(const Json& input_schema) const {
  const internal::Session& session = operation_.session();
  return session.era().mirrors_arguments(session) ? internal::MirroredArguments(input_schema).fault() : "";
}

void ResultReader::run_decoder(const std::function<bool(detail::Decoder&)>& read) const {
  operation_.run_decoder(read);
}

bool Extension::permits(const ExtensionMethod& method) const {
  return !session_->loop().inherited() && session_->gate().permits(internal::row_of(method));
}

void Extension::admit(const ExtensionMethod& method) const {
  refuse_if_inherited(session_->loop());
  session_->gate().admit(internal::row_of(method));
}

std::string Extension::server_name() const {
  const std::string& given = session_->options().name;
  return given.empty() ? session_->endpoint().name : given;
}

Secrets Extension::secrets() const { return session_->endpoint().secrets; }

Call<Extension::Box> Extension::start(const ExtensionMethod& method, Json params, Pages pages, CallOptions options,
                                      Read<Box> read) const {
  admit(method);
  if (!params.is_object()) throw UsageError("a request's params must be an object");
  if (pages == Pages::all && (method.entries.empty() || method.identity.empty()))
    throw UsageError(internal::concat("to be listed, ", method.name, " needs `entries` and `identity`"));
  if (method.name == "tools/call") require_allowed(*session_, params["name"].string_or(""));
  for (const auto& [key, value] : params["_meta"].members()) options.meta.set(key, value);
  internal::ExtensionRequest request{method, params.erase("_meta"), pages == Pages::all};
  return Call<Box>(launch(session_, method.name, std::move(options), Operation::Role::call, internal::read_extension,
                          std::move(request), std::move(read)));
}

Call<Subscription> Extension::watch(const ExtensionNotification& notification,
                                    std::function<void(const Json& params)> callback, SubscribeOptions options) const {
  admit({.name = notification.name, .capability = notification.capability, .first = notification.first});
  if (!callback) throw UsageError("a subscription needs a callback");
  // Shared, so that state inside the callable lasts from one notification to the next.
  auto bind = [shared = std::make_shared<decltype(callback)>(std::move(callback))](
                  const Json& params, detail::Decoder& /*decoder*/) -> internal::Job {
    return [shared, params] { (*shared)(params); };
  };
  auto subscriber =
      std::make_shared<Subscriber>(session_, internal::Topic{Action::extension, std::string(notification.name)},
                                   std::move(bind), std::move(options.on_end));
  subscriber->listen = {Action::extension, "subscriptions/listen", notification.capability, MethodKind::read,
                        notification.first};
  subscriber->filter = notification.filter;
  subscriber->outdates = notification.outdates;
  return Call<Subscription>(launch(session_, notification.name, std::move(options.call), Operation::Role::call,
                                   internal::Subscriptions::subscribe, std::move(subscriber)));
}

Call<Subscription> Extension::follow(const ExtensionMethod& gate, std::unique_ptr<Feed> feed,
                                     SubscribeOptions options) const {
  admit(gate);
  if (!feed) throw UsageError("there is no feed to follow");
  auto subscriber =
      std::make_shared<Subscriber>(session_, internal::Topic{Action::extension}, nullptr, std::move(options.on_end));
  return Call<Subscription>(launch(session_, gate.name, std::move(options.call), Operation::Role::call,
                                   internal::open_feed, std::move(subscriber), std::shared_ptr<Feed>(std::move(feed))));
}

}  // namespace parley
