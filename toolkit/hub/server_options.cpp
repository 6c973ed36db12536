#include "toolkit/hub/server_options.hpp"

#include <algorithm>

namespace parley::internal {
namespace {

/// Copies those of the callbacks that `own` sets.
template <class Options, class... Members>
void take_set(Options& options, const Options& own, Members... members) {
  const auto take = [&](auto member) {
    if (own.*member) options.*member = own.*member;
  };
  (take(members), ...);
}

/// Copies those of the values that `own` does not leave at their defaults.
template <class Options, class... Members>
void take_changed(Options& options, const Options& own, Members... members) {
  const Options defaults;
  const auto take = [&](auto member) {
    if (own.*member != defaults.*member) options.*member = own.*member;
  };
  (take(members), ...);
}

void add_paths(std::vector<std::string>& paths, const std::vector<std::string>& own) {
  for (const std::string& path : own)
    if (std::ranges::find(paths, path) == paths.end()) paths.push_back(path);
}

void add_options(ClientOptions& options, const ClientOptions& own) {
  using Client = ClientOptions;
  add_paths(options.require, own.require);
  add_paths(options.assume, own.assume);
  for (const auto& [name, settings] : own.extensions.members()) options.extensions.set(name, settings);
  if (to_json(own.client_info) != to_json(Client().client_info)) options.client_info = own.client_info;
  if (own.interceptor.on_request) options.interceptor = own.interceptor;
  take_changed(options, own, &Client::revision, &Client::timeout, &Client::idle_timeout, &Client::connect_timeout,
               &Client::input_timeout, &Client::strict, &Client::restart, &Client::check_arguments,
               &Client::check_result);
  take_set(options, own, &Client::on_diagnostic, &Client::on_trace, &Client::on_stderr, &Client::on_reconnect,
           &Client::on_other_notification, &Client::on_disconnect, &Client::executor);
  take_set(options.handlers, own.handlers, &Handlers::form, &Handlers::url, &Handlers::sampling,
           &Handlers::sampling_with_tools, &Handlers::roots);
  take_changed(options.limits, own.limits, &Limits::message_bytes, &Limits::depth, &Limits::values, &Limits::pages,
               &Limits::list_bytes, &Limits::input_rounds, &Limits::calls, &Limits::server_requests,
               &Limits::send_queue_bytes, &Limits::callback_queue_bytes, &Limits::cache_bytes,
               &Limits::receive_queue_bytes);
}

}  // namespace

ClientOptions options_for(const HubServer& server, const HubOptions& hub, const std::optional<ServerConfig>& entry) {
  ClientOptions options = hub.client;
  if (server.options) add_options(options, *server.options);
  if (entry) options = entry->with_timeouts(std::move(options));
  if (server.adjust) server.adjust(options);
  options.name = server.name;
  if (hub.on_stderr) {
    options.on_stderr = [name = server.name, named = hub.on_stderr, own = options.on_stderr](std::string_view text) {
      named(name, text);
      if (own) own(text);
    };
  }
  return options;
}

}  // namespace parley::internal
