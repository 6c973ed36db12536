#include "toolkit/replay/script.hpp"

#include <algorithm>
#include <set>

#include "client/base/credentials.hpp"
#include "client/base/known_streams.hpp"

namespace parley::internal {
namespace {

/// An id echoed as a string is still that id.
std::string id_text(const Json& id) { return id.is_string() ? std::string(id.as_string()) : id.dump(); }

/// Works out which message of the client's caused each thing that the server did.
class ScriptWriter {
 public:
  explicit ScriptWriter(const ReplayOptions& options) : script_{.options = options} {}

  void add(const RecordedEvent& event) {
    if (event.kind == RecordedEvent::Kind::sent) {
      add_sent(event.value);
      return;
    }
    const std::size_t cause = cause_of(event);
    std::vector<ServerAction>& actions = script_.exchanges[cause].actions;
    if (event.value.contains("method") && event.value.contains("id"))
      questions_[id_text(event.value["id"])] = {cause, actions.size()};
    actions.push_back({event});
  }
  ReplayScript take() { return std::move(script_); }

 private:
  using Index = std::map<std::string, std::size_t>;

  void add_sent(const Json& message) {
    if (!message.contains("method")) {
      if (const auto question = questions_.find(id_text(message["id"])); question != questions_.end())
        script_.exchanges[question->second.first].actions[question->second.second].answer = message;
      return;
    }
    if (message["method"] == "notifications/cancelled") {
      if (const auto request = look_up(requests_, message["params"]["requestId"])) open_.erase(*request);
      return;
    }
    const std::size_t index = script_.exchanges.size();
    script_.exchanges.push_back({message, signature_of(message, script_.options)});
    script_.by_signature[signature_key(script_.exchanges.back().signature)].push_back(index);
    if (!message.contains("id")) return;
    requests_[id_text(message["id"])] = index;
    if (const Json* token = message["params"]["_meta"].find("progressToken")) tokens_[id_text(*token)] = index;
    // These may stay unanswered for good, while other things happen.
    if (message["method"] != "server/discover" && !is_known_stream(message["method"].string_or({})))
      open_.insert(index);
  }

  std::size_t cause_of(const RecordedEvent& event) {
    const Json& value = event.value;
    if (const auto request = value.contains("method") ? std::nullopt : look_up(requests_, value["id"])) {
      open_.erase(*request);
      if (event.kind == RecordedEvent::Kind::received) script_.exchanges[*request].reply = value;
      return *request;
    }
    if (const auto request = look_up(tokens_, value["params"]["progressToken"])) return *request;
    const std::size_t latest = open_.empty() ? script_.exchanges.size() - 1 : *open_.rbegin();
    if (value["method"] != "notifications/subscriptions/acknowledged") return latest;
    return look_up(requests_, value["params"]["_meta"][subscription_id_key]).value_or(latest);
  }

  static std::optional<std::size_t> look_up(const Index& index, const Json& id) {
    const auto found = index.find(id_text(id));
    return found == index.end() ? std::nullopt : std::optional(found->second);
  }

  ReplayScript script_;
  Index requests_;
  Index tokens_;
  std::set<std::size_t> open_;
  std::map<std::string, std::pair<std::size_t, std::size_t>> questions_;
};

Json without_members(const Json& value, const std::vector<std::string>& names) {
  if (value.empty()) return value;
  Json rest = value.is_array() ? Json::array() : Json();
  for (const Json& item : value) rest.push_back(without_members(item, names));
  for (const auto& [key, member] : value.members())
    if (std::ranges::find(names, key) == names.end()) rest.set(key, without_members(member, names));
  return rest;
}

/// Each mark stands for any text. What lies between the marks must be there, in order.
bool fits_redacted(std::string_view recorded, std::string_view actual) {
  std::size_t mark = recorded.find(redaction_mark);
  if (mark == std::string_view::npos || !actual.starts_with(recorded.substr(0, mark))) return false;
  actual.remove_prefix(mark);
  while (true) {
    recorded.remove_prefix(mark + redaction_mark.size());
    mark = recorded.find(redaction_mark);
    if (mark == std::string_view::npos) return actual.ends_with(recorded);
    const std::size_t found = actual.find(recorded.substr(0, mark));
    if (found == std::string_view::npos) return false;
    actual.remove_prefix(found + mark);
  }
}

/// The client gave such a connection up for the next. It came of a slow start, which a replay does not have.
bool was_opened_in_both_eras(const ReplayScript& script) {
  if (script.exchanges.size() != 3) return false;
  const RecordedExchange& probe = script.exchanges[1];
  const RecordedExchange& hello = script.exchanges[2];
  return probe.reply["result"].contains("supportedVersions") && hello.message["method"] == "initialize" &&
         !hello.reply.contains("error");
}

}  // namespace

std::vector<ReplayScript> scripts_from(std::span<const RecordedEvent> events, const ReplayOptions& options) {
  std::map<std::uint64_t, ScriptWriter> writers;
  for (const RecordedEvent& event : events) writers.try_emplace(event.connection, options).first->second.add(event);
  std::vector<ReplayScript> scripts;
  scripts.reserve(writers.size());
  for (auto& writer : writers) {
    if (!scripts.empty() && was_opened_in_both_eras(scripts.back())) scripts.pop_back();
    scripts.push_back(writer.second.take());
  }
  return scripts;
}

Json signature_of(const Json& message, const ReplayOptions& options) {
  Json params = message["params"].is_object() ? message["params"] : Json();
  Json meta = params["_meta"];
  for (const std::string_view key :
       {"progressToken", "traceparent", "tracestate", "baggage", "io.modelcontextprotocol/clientInfo",
        "io.modelcontextprotocol/clientCapabilities", "io.modelcontextprotocol/logLevel"})
    meta.erase(key);
  params.erase("_meta");
  if (!meta.empty()) params.set("_meta", meta);
  if (!options.ignored_arguments.empty() && params.contains("arguments"))
    params.set("arguments", without_members(params["arguments"], options.ignored_arguments));
  // Clients differ in whether they send no arguments or leave them out.
  if (params["arguments"] == Json()) params.erase("arguments");
  if (message["method"] == "initialize") params.erase("clientInfo").erase("capabilities");
  return {{"method", message["method"]}, {"params", params}};
}

std::string signature_key(const Json& signature) { return signature.dump({.sort_keys = true}); }

std::size_t distance_between(const Json& recorded, const Json& actual) {
  if (recorded.type() != actual.type() || recorded.empty()) {
    const std::string text = actual.is_integer() ? actual.dump() : std::string(actual.string_or({}));
    const bool redactable = actual.is_string() || actual.is_integer();
    return recorded == actual || (redactable && fits_redacted(recorded.string_or({}), text)) ? 0 : 1;
  }
  std::size_t total = recorded.is_array() && recorded.size() != actual.size() ? 1 : 0;
  for (std::size_t index = 0; recorded.is_array() && index < recorded.size(); ++index)
    total += distance_between(recorded[index], actual[index]);
  for (const auto& [key, value] : recorded.members())
    total += actual.contains(key) ? distance_between(value, actual[key]) : 1;
  for (const auto& member : actual.members()) total += recorded.contains(member.key) ? 0U : 1U;
  return total;
}

std::pair<const RecordedExchange*, bool> ReplayScript::nearest(const Json& signature) const {
  const RecordedExchange* best = nullptr;
  std::tuple<bool, bool, std::size_t> least;
  for (const RecordedExchange& exchange : std::span(exchanges).subspan(1)) {
    const Json& recorded = exchange.signature;
    const std::tuple distance{recorded["method"] != signature["method"],
                              recorded["params"]["name"] != signature["params"]["name"],
                              distance_between(recorded, signature)};
    if (best == nullptr || distance < least) std::tie(best, least) = std::tuple(&exchange, distance);
  }
  return {best, best != nullptr && std::get<2>(least) == 0};
}

}  // namespace parley::internal
