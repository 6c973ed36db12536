#include "toolkit/contract/audit.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "parley/uri_template.hpp"
#include "toolkit/contract/schema_diff.hpp"

namespace parley::internal::contract {
namespace {

constexpr std::string_view made_up_name = "parley-check-no-such-thing";
/// Arguments are strings, which a server may go on to read as a number, a boolean or JSON. This is each of those.
constexpr std::string_view made_up_value = "1";

/// A request for one resource, template or prompt.
struct Trial {
  std::string name;
  Json params;
  bool made_up = false;  ///< It has values of ours, which the server may refuse.
};

Trial trial_of(const Resource& resource) { return {resource.uri, {{"uri", resource.uri}}}; }

Trial trial_of(const ResourceTemplate& family) {
  Json variables;
  // The literal parts become variables too, which the template never asks for.
  for (const std::string_view name : split(family.uri_template, "{}+#/;?&,*:")) {
    variables.set(name, made_up_value);
    if (name.starts_with('.')) variables.set(name.substr(1), made_up_value);
  }
  return {family.uri_template, {{"uri", expand_uri_template(family.uri_template, variables)}}, true};
}

Trial trial_of(const Prompt& prompt) {
  Json arguments;
  for (const PromptArgument& argument : prompt.arguments)
    if (argument.required) arguments.set(argument.name, made_up_value);
  Trial trial{prompt.name, {{"name", prompt.name}}, !arguments.empty()};
  if (trial.made_up) trial.params.set("arguments", arguments);
  return trial;
}

std::string rpc_failure(std::string_view method, const RpcError& error) {
  return concat(method, " failed with ", std::to_string(error.code()), ": ", in_quotes(error.message()));
}

class Audit {
 public:
  Audit(const Client& client, const CheckOptions& options, CheckProgress& progress, FindingList& findings)
      : client_(client),
        server_(client.server()),
        progress_(progress),
        findings_(findings),
        call_{.timeout = options.timeout, .stop = options.stop, .bypass_cache = true},
        max_items_(options.max_items) {}

  void run(CheckRun& run) {
    probe(Action::ping, {}, [&] { client_.ping(call_); });
    probe(Action::list_tools, {}, [&] { tools_ = client_.tools().list(call_); });
    probe(Action::list_resources, {}, [&] { resources_ = client_.resources().list(call_); });
    probe(Action::list_templates, {}, [&] { templates_ = client_.resources().templates(call_); });
    probe(Action::list_prompts, {}, [&] { prompts_ = client_.prompts().list(call_); });
    for (const Tool& tool : tools_) inspect_tool(tool, server_.revision, findings_);
    try_each("resources", Action::read_resource, resources_);
    try_each("prompts", Action::get_prompt, prompts_);
    try_templates();
    probe_completion();
    probe_subscriptions();
    probe(Action::set_log_level, {{"level", "error"}});
    probe(Action::get_task, {{"taskId", made_up_name}});
    make_calls(run.declares_everything);
    // Last, because some servers die of it.
    unknown_method();
    run.capabilities = server_.capabilities.json();
    run.tools = tools_.size();
    run.resources = resources_.size();
    run.prompts = prompts_.size();
  }

 private:
  struct Outcome {
    bool succeeded = false;
    std::optional<RpcError> error{};  ///< The server's, if it sent one.
  };

  void fault(std::string_view rule, std::string_view subject, std::string_view message) {
    findings_.add(Severity::error, rule, subject, message);
  }

  /// Runs a request. Any failure but the server's own error becomes a finding.
  Outcome attempt(std::string_view subject, std::string_view what, const std::function<void()>& request) {
    if (lost_) return {};
    try {
      request();
      return {.succeeded = true};
    } catch (const RpcError& error) {
      return {.error = error};
    } catch (const ValidationError& error) {
      if (!error.result()) throw;
      fault("invalid_result", subject, error.what());
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::cancelled || error.kind() == ErrorKind::usage ||
          error.kind() == ErrorKind::authorization)
        throw;
      fault("request_failed", subject,
            error.kind() == ErrorKind::timeout ? concat(what, " was not answered in time")
                                               : concat(what, " failed: ", error.what()));
      lost_ = !client_.connected();
    }
    return {};
  }

  void not_served(const Method& method) {
    fault("declared_but_not_served", method.name,
          concat(method.capability, " is declared, but ", method.name, " is not served"));
  }

  /// Holds one row of the method table against the server. With `through_facade`, which is used when the capability was
  /// declared, the request must succeed. Otherwise the parameters may be made up, so only -32601 counts against it.
  void probe(Action action, const Json& params, const std::function<void()>& through_facade = {}) {
    const Method* method = find_method(action, server_.revision);
    if (method == nullptr || method->kind == MethodKind::local) return;
    const bool declared = method->capability.empty() || server_.capabilities.declares(method->capability);
    // What has no capability is either required, as ping is, or may be left out.
    if (method->capability.empty() && !through_facade) return;
    const bool must_succeed = declared && through_facade;
    const std::function<void()> raw = [&] { client_.request(method->name, params, {.call = call_}); };
    const auto [served, error] = attempt(method->name, method->name, must_succeed ? through_facade : raw);
    if (served && !declared) {
      fault("served_but_not_declared", method->name,
            concat(method->name, " is served, but ", method->capability, " is not declared"));
    } else if (error && error->code() == rpc_code::method_not_found && declared && !method->capability.empty()) {
      not_served(*method);
    } else if (error && must_succeed) {
      fault("request_failed", method->name, rpc_failure(method->name, *error));
    }
  }

  /// Tries what no earlier connection has, and the first entry on every one.
  template <class Item>
  void try_each(std::string_view kind, Action action, const std::vector<Item>& items) {
    std::set<std::string>& tried = progress_.tried[{kind, is_modern(server_.revision)}];
    for (const Item& item : items) {
      const Trial trial = trial_of(item);
      if (tried.contains(trial.name)) {
        if (&item == items.data()) try_one(action, trial);
      } else if (tried.size() >= max_items_) {
        findings_.add(Severity::note, "not_tried", kind,
                      concat("only ", std::to_string(max_items_), " of ", std::to_string(items.size()), " ", kind,
                             " were tried"));
      } else if (try_one(action, trial)) {
        tried.insert(trial.name);
      }
    }
  }

  /// False if it is worth trying on another connection.
  bool try_one(Action action, const Trial& trial) {
    if (lost_) return false;
    const Method& method = *find_method(action, server_.revision);
    const std::string subject = subject_of(method.name, trial.params);
    std::optional<RpcError> error;
    try {
      error = attempt(subject, method.name, [&] { client_.request(method.name, trial.params, {.call = call_}); }).error;
    } catch (const UsageError& unsent) {
      // A recording may lack it.
      findings_.add(Severity::note, "not_tried", subject, unsent.what());
    }
    if (!error) return true;
    if (error->code() == rpc_code::missing_client_capability) return false;
    if (trial.made_up) {
      // Most templates have no resource for a made-up value, which is worth no words.
      if (action == Action::read_resource) return true;
      findings_.add(Severity::note, "not_tried", subject, "with made-up values, " + rpc_failure(method.name, *error));
    } else if (error->code() == rpc_code::method_not_found) {
      not_served(method);
    } else {
      fault("request_failed", subject, rpc_failure(method.name, *error));
    }
    return true;
  }

  void try_templates() {
    std::erase_if(templates_, [&](const ResourceTemplate& family) {
      try {
        trial_of(family);
        return false;
      } catch (const UsageError& malformed) {
        fault("invalid_result", member_path("templates", family.uri_template), malformed.what());
        return true;
      }
    });
    try_each("templates", Action::read_resource, templates_);
  }

  /// Only what was listed is asked for, if anything was, because some servers give -32601 for an unknown name.
  void probe_completion() {
    const auto prompt = std::ranges::find_if(prompts_, [](const Prompt& each) { return !each.arguments.empty(); });
    const bool real = prompt != prompts_.end();
    probe(Action::complete,
          {{"ref", {{"type", "ref/prompt"}, {"name", real ? prompt->name : made_up_name}}},
           {"argument", {{"name", real ? prompt->arguments.front().name : made_up_name}, {"value", ""}}}});
  }

  void probe_subscriptions() {
    const std::string uri = resources_.empty() ? concat("test://", made_up_name) : resources_.front().uri;
    if (!is_modern(server_.revision)) {
      probe(Action::subscribe, {{"uri", uri}});
      probe(Action::unsubscribe, {{"uri", uri}});
      return;
    }
    // A stream has no result to wait for, so only the facades can open one, and only for what was declared.
    const SubscribeOptions options{.call = call_};
    const auto listen = [&](Action action, const std::function<Subscription()>& open) {
      if (server_.capabilities.declares(find_method(action, server_.revision)->capability))
        probe(action, {}, [&] { open().reset(); });
    };
    listen(Action::watch_tools, [&] { return client_.tools().watch([] {}, options); });
    listen(Action::watch_resources, [&] { return client_.resources().watch([] {}, options); });
    listen(Action::watch_prompts, [&] { return client_.prompts().watch([] {}, options); });
    if (!resources_.empty())
      listen(Action::subscribe, [&] {
        return client_.resources().subscribe(
            uri, [](const ResourceUpdate& /*update*/) {}, options);
      });
  }

  /// Each call is made on the first connection that lists its tool. No later one offers more than one that declares
  /// everything, so there the rest are made too.
  void make_calls(bool declares_everything) {
    for (const TrialCall& call : std::exchange(progress_.calls_left, {})) {
      const bool listed = std::ranges::find(tools_, call.tool, &Tool::name) != tools_.end();
      if (!lost_ && (listed || declares_everything)) {
        try_tool(call);
      } else {
        progress_.calls_left.push_back(call);
      }
    }
  }

  void try_tool(const TrialCall& trial) {
    const std::string subject = member_path("tools", trial.tool);
    const std::string what = concat("calling ", in_quotes(trial.tool));
    CallOptions options = call_;
    options.check_arguments = false;
    options.check_result = true;
    const auto call = [&] {
      if (const ToolResult result = client_.tools().call(trial.tool, trial.arguments, options); result.is_error)
        fault("request_failed", subject, concat(what, " gave an error: ", in_quotes(result.text())));
    };
    if (const auto error = attempt(subject, what, call).error)
      fault("request_failed", subject, concat(what, " failed: ", error->what()));
  }

  void unknown_method() {
    const auto request = [&] { client_.request(concat("parley/", made_up_name), {}, {.call = call_}); };
    const auto [served, error] = attempt("unknown_method", "an unknown method", request);
    if (served) fault("unknown_method", {}, "an unknown method got a result, not -32601");
    // The code is the SDK's choice, and a client sees a failure either way.
    if (error && error->code() != rpc_code::method_not_found)
      findings_.add(Severity::warning, "unknown_method", {},
                    concat("an unknown method got ", std::to_string(error->code()), ", not -32601"));
  }

  const Client& client_;
  ServerDescription server_;
  CheckProgress& progress_;
  FindingList& findings_;
  CallOptions call_;
  std::size_t max_items_;
  std::vector<Tool> tools_;
  std::vector<Resource> resources_;
  std::vector<ResourceTemplate> templates_;
  std::vector<Prompt> prompts_;
  bool lost_ = false;
};

}  // namespace

void audit(const Client& client, const CheckOptions& options, CheckProgress& progress, CheckRun& run,
           FindingList& findings) {
  Audit(client, options, progress, findings).run(run);
}

}  // namespace parley::internal::contract
