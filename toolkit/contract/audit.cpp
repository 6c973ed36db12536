#include "toolkit/contract/audit.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "parley/schema.hpp"

namespace parley::internal::contract {
namespace {

constexpr std::string_view made_up_name = "parley-check-no-such-thing";

class Audit {
 public:
  Audit(const Client& client, const CheckOptions& options, FindingList& findings)
      : client_(client),
        server_(client.server()),
        findings_(findings),
        call_{.timeout = options.timeout, .stop = options.stop, .bypass_cache = true} {}

  void run(const std::vector<TrialCall>& calls, CheckRun& run) {
    probe(Action::ping, {}, [&] { client_.ping(call_); });
    probe(Action::list_tools, {}, [&] { tools_ = client_.tools().list(call_); });
    probe(Action::list_resources, {}, [&] { resources_ = client_.resources().list(call_); });
    probe(Action::list_templates, {}, [&] { client_.resources().templates(call_); });
    probe(Action::list_prompts, {}, [&] { prompts_ = client_.prompts().list(call_); });
    for (const Tool& tool : tools_) schemas(tool);
    probe_items();
    probe_subscriptions();
    probe(Action::set_log_level, {{"level", "error"}});
    probe(Action::get_task, {{"taskId", made_up_name}});
    for (const TrialCall& call : calls) try_tool(call);
    // Last, because some servers die of it.
    unknown_method();
    run.capabilities = server_.capabilities.json();
    run.tools = tools_.size();
    run.resources = resources_.size();
    run.prompts = prompts_.size();
  }

 private:
  /// Runs a request. Gives the server's error, if it sent one; any other failure becomes a finding.
  std::optional<RpcError> attempt(std::string_view what, const std::function<void()>& request, bool& succeeded) {
    succeeded = false;
    if (lost_) return {};
    try {
      request();
      succeeded = true;
    } catch (const RpcError& error) {
      return error;
    } catch (const ValidationError& error) {
      if (!error.result()) throw;
      findings_.add("invalid_result", error.what());
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::cancelled || error.kind() == ErrorKind::usage ||
          error.kind() == ErrorKind::authorization)
        throw;
      findings_.add("request_failed", error.kind() == ErrorKind::timeout ? concat(what, " was not answered in time")
                                                                         : concat(what, " failed: ", error.what()));
      lost_ = !client_.connected();
    }
    return {};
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
    bool served = false;
    const std::function<void()> raw = [&] { client_.request(method->name, params, {.call = call_}); };
    const auto error = attempt(method->name, must_succeed ? through_facade : raw, served);
    if (served && !declared) {
      findings_.add("served_but_not_declared",
                    concat(method->name, " is served, but ", method->capability, " is not declared"));
    } else if (error && error->code() == rpc_code::method_not_found && declared && !method->capability.empty()) {
      findings_.add("declared_but_not_served",
                    concat(method->capability, " is declared, but ", method->name, " is not served"));
    } else if (error && must_succeed) {
      findings_.add("request_failed", concat(method->name, " failed with ", std::to_string(error->code()), ": ",
                                             in_quotes(error->message())));
    }
  }

  /// Only what was listed is asked for, because some servers give -32601 for an unknown name.
  void probe_items() {
    if (!resources_.empty()) probe(Action::read_resource, {{"uri", resources_.front().uri}});
    if (!prompts_.empty()) probe(Action::get_prompt, {{"name", prompts_.front().name}});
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

  void schemas(const Tool& tool) {
    const auto inspect = [&](std::string_view name, const Json& schema, bool must_be_object) {
      const std::string subject = concat("the ", name, " of tool ", in_quotes(tool.name));
      if (must_be_object && schema["type"] != "object")
        findings_.add("invalid_schema", subject + " lacks \"type\": \"object\"");
      for (const auto& [pointer, message] : Schema(schema).problems())
        findings_.add("invalid_schema", concat(subject, ": ", pointer.empty() ? "it" : pointer, " ", message));
    };
    inspect("inputSchema", tool.input_schema, true);
    if (tool.output_schema) inspect("outputSchema", *tool.output_schema, !is_modern(server_.revision));
  }

  void try_tool(const TrialCall& trial) {
    const std::string what = concat("calling ", in_quotes(trial.tool));
    CallOptions options = call_;
    options.check_arguments = false;
    options.check_result = true;
    bool succeeded = false;
    const auto call = [&] {
      if (const ToolResult result = client_.tools().call(trial.tool, trial.arguments, options); result.is_error)
        findings_.add("request_failed", concat(what, " gave an error: ", in_quotes(result.text())));
    };
    if (const auto error = attempt(what, call, succeeded))
      findings_.add("request_failed", concat(what, " failed: ", error->what()));
  }

  void unknown_method() {
    bool served = false;
    const auto error = attempt(
        "an unknown method", [&] { client_.request(concat("parley/", made_up_name), {}, {.call = call_}); }, served);
    if (served || (error && error->code() != rpc_code::method_not_found))
      findings_.add("unknown_method", concat("an unknown method got ",
                                             error ? std::to_string(error->code()) : "a result", ", not -32601"));
  }

  const Client& client_;
  ServerDescription server_;
  FindingList& findings_;
  CallOptions call_;
  std::vector<Tool> tools_;
  std::vector<Resource> resources_;
  std::vector<Prompt> prompts_;
  bool lost_ = false;
};

}  // namespace

void FindingList::add(std::string rule, std::string_view message) {
  const std::lock_guard lock(mutex_);
  findings_.emplace(std::move(rule), secrets_.redact(message));
}

void FindingList::add(const Diagnostic& diagnostic) {
  using enum DiagnosticKind;
  if (diagnostic.kind != handler_failed && diagnostic.kind != callbacks_dropped)
    add(from_json<std::string>(to_json(diagnostic.kind)), diagnostic.message);
}

std::vector<Finding> FindingList::sorted() const {
  const std::lock_guard lock(mutex_);
  std::vector<Finding> list;
  list.reserve(findings_.size());
  for (const auto& [rule, message] : findings_) list.push_back({rule, message});
  return list;
}

void audit(const Client& client, const CheckOptions& options, CheckRun& run, FindingList& findings) {
  Audit(client, options, findings).run(options.calls, run);
}

}  // namespace parley::internal::contract
