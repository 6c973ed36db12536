#include <map>

#include "client/protocol/envelope.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

using RoundTrip = std::function<Json(const Json&)>;

template <class T>
Json through(const Json& json) {
  return to_json(from_json<T>(json));
}

/// Passes one member of a message through, and leaves the envelope as it is.
RoundTrip inside(std::string_view member, const RoundTrip& inner) {
  return [=](const Json& json) { return Json(json).set(member, inner(json[member])); };
}

Json through_error(const Json& json) {
  const RpcError error = internal::to_rpc_error(json, "");
  return {{"code", error.code()}, {"message", error.message()}, {"data", error.data()}};
}

/// What a connection records of a discovery result. The rest is for negotiation only.
Json through_discovery(const Json& json) {
  Rig rig;
  rig.server.reply("server/discover", json);
  const ServerDescription server = rig.client().server();
  return Json(json)
      .set("capabilities", server.capabilities.json())
      .set("instructions", to_json(server.instructions))
      .set("_meta", {{meta_key::server_info, to_json(server.info)}});
}

Json through_input_request(const Json& request) {
  const bool sampling = request["method"] == "sampling/createMessage";
  return inside("params", sampling                             ? through<SamplingRequest>
                          : request["params"]["mode"] == "url" ? through<UrlRequest>
                                                               : through<FormRequest>)(request);
}

RoundTrip each_member(const RoundTrip& inner) {
  return [=](const Json& json) {
    Json result;
    for (const auto& [key, value] : json.members()) result.set(key, inner(value));
    return result;
  };
}

/// What Parley sends when it is asked for the same thing. Its own id and `_meta` stand in for the example's.
Json through_request(const Json& request) {
  Rig rig;
  const Json& params = request["params"];
  const std::string_view method = request["method"].as_string();
  rig.server.reply(method, {{"completion", {}}});
  const Client& client = rig.client();
  const auto text = [](const Json& json) { return std::string(json.string_or("")); };
  const auto cursor = from_json<Cursor>(params["cursor"]);
  const CallOptions options{.meta = params["_meta"]};
  if (method == "tools/call") client.tools().call(text(params["name"]), params["arguments"], options);
  if (method == "prompts/get") client.prompts().get(text(params["name"]), params["arguments"], options);
  if (method == "resources/read") client.resources().read(text(params["uri"]), options);
  if (method == "tools/list") client.tools().list_page(cursor, options);
  if (method == "prompts/list") client.prompts().list_page(cursor, options);
  if (method == "resources/list") client.resources().list_page(cursor, options);
  if (method == "resources/templates/list") client.resources().templates_page(cursor, options);
  if (method == "completion/complete")
    client.completions().complete(
        {text(params["ref"]["name"]), "", text(params["argument"]["name"]), text(params["argument"]["value"]),
         from_json<std::optional<std::map<std::string, std::string>>>(params["context"]["arguments"])
             .value_or(std::map<std::string, std::string>())},
        options);
  Json sent = rig.server.received(method).at(0);
  Json meta = sent["params"]["_meta"];
  for (const auto key : {meta_key::client_info, meta_key::client_capabilities}) meta.set(key, params["_meta"][key]);
  return sent.set("id", request["id"]).set("params", Json(sent["params"]).set("_meta", meta));
}

RoundTrip as_params_of(std::string_view method) {
  return [=](const Json& params) { return through_request({{"method", method}, {"params", params}})["params"]; };
}

std::map<std::string, RoundTrip> example_round_trips() {
  std::map<std::string, RoundTrip> trips{{"CallToolResult", through<ToolResult>},
                                         {"GetPromptResult", through<PromptResult>},
                                         {"ReadResourceResult", through<ReadResult>},
                                         {"ListToolsResult", through<Page<Tool>>},
                                         {"ListPromptsResult", through<Page<Prompt>>},
                                         {"ListResourcesResult", through<Page<Resource>>},
                                         {"ListResourceTemplatesResult", through<Page<ResourceTemplate>>},
                                         {"CompleteResult", inside("completion", through<Completion>)},
                                         {"DiscoverResult", through_discovery}};
  for (const auto& [name, trip] : std::map(trips)) trips[name + "Response"] = inside("result", trip);
  const auto add = [&](const RoundTrip& trip, std::initializer_list<const char*> names) {
    for (const char* name : names) trips[name] = trip;
  };
  add(through<Content>, {"TextContent", "ImageContent", "AudioContent", "ResourceLink", "EmbeddedResource"});
  add(through<SamplingContent>, {"ToolUseContent", "ToolResultContent"});
  add(through<ResourceContents>, {"TextResourceContents", "BlobResourceContents"});
  add(through_error, {"InternalError", "InvalidParamsError", "MethodNotFoundError", "ParseError"});
  add(inside("error", through_error),
      {"HeaderMismatchError", "MissingRequiredClientCapabilityError", "UnsupportedProtocolVersionError"});
  add(through_input_request, {"CreateMessageRequest", "ElicitRequest"});
  add(through_request,
      {"CallToolRequest", "CompleteRequest", "GetPromptRequest", "ListPromptsRequest", "ListResourceTemplatesRequest",
       "ListResourcesRequest", "ListToolsRequest", "ReadResourceRequest"});
  add(
      [](const Json& property) {
        return through<FormRequest>({{"message", ""}, {"requestedSchema", property}})["requestedSchema"];
      },
      {"BooleanSchema", "NumberSchema", "StringSchema", "TitledMultiSelectEnumSchema", "TitledSingleSelectEnumSchema",
       "UntitledMultiSelectEnumSchema", "UntitledSingleSelectEnumSchema"});
  trips.insert(
      {{"Tool", through<Tool>},
       {"Resource", through<Resource>},
       {"Root", through<Root>},
       {"SamplingMessage", through<SamplingMessage>},
       {"CreateMessageRequestParams", through<SamplingRequest>},
       {"CreateMessageResult", through<SamplingResult>},
       {"ElicitRequestFormParams", through<FormRequest>},
       {"ElicitRequestURLParams", through<UrlRequest>},
       {"ElicitResult", through<ElicitResult>},
       {"ListRootsResult", inside("roots", through<std::vector<Root>>)},
       {"ModelPreferences",
        [](const Json& json) { return to_json(SamplingRequest{.model_preferences = json})["modelPreferences"]; }},
       {"ServerCapabilities", [](const Json& json) { return Capabilities(json).json(); }},
       {"InputRequests", each_member(through_input_request)},
       {"InputResponses", each_member(through<std::variant<ElicitResult, SamplingResult>>)},
       {"LoggingMessageNotificationParams", through<LogMessage>},
       {"LoggingMessageNotification", inside("params", through<LogMessage>)},
       {"ProgressNotificationParams", through<Progress>},
       {"ProgressNotification", inside("params", through<Progress>)},
       {"ResourceUpdatedNotificationParams", through<ResourceUpdate>},
       {"ResourceUpdatedNotification", inside("params", through<ResourceUpdate>)},
       {"CallToolRequestParams", as_params_of("tools/call")},
       {"CompleteRequestParams", as_params_of("completion/complete")},
       {"GetPromptRequestParams", as_params_of("prompts/get")},
       {"PaginatedRequestParams", as_params_of("tools/list")}});
  return trips;
}

/// Messages that no struct stands for.
std::map<std::string, std::string_view> examples_without_a_type() {
  constexpr std::string_view no_data = "carries nothing but its method";
  constexpr std::string_view plumbing = "opens or ends a subscription, which users see only as a handle";
  constexpr std::string_view cancel = "becomes a stop token, and is written from an id alone";
  return {{"CancelledNotification", cancel},
          {"CancelledNotificationParams", cancel},
          {"ClientCapabilities", "is derived from handlers, and never read"},
          {"DiscoverRequest", no_data},
          {"ListRootsRequest", no_data},
          {"InputRequiredResult", "is answered inside the call; its requests are covered as InputRequests"},
          {"PromptListChangedNotification", no_data},
          {"ResourceListChangedNotification", no_data},
          {"ToolListChangedNotification", no_data},
          {"SubscriptionsAcknowledgedNotification", plumbing},
          {"SubscriptionsListenRequest", plumbing},
          {"SubscriptionsListenResult", plumbing},
          {"SubscriptionsListenResultResponse", plumbing}};
}

/// Drops what says nothing: defaults, and the members that route a message.
Json essence(const Json& json) {
  Json result = json.is_array() ? Json::array() : json.is_object() ? Json() : json;
  for (const Json& item : json) result.push_back(essence(item));
  for (const auto& [key, value] : json.members()) {
    const bool is_default = value.is_null() || (key == "resultType" && value == "complete") ||
                            (key == "mode" && value == "form") ||
                            (value == false && (key == "isError" || key == "required" || key == "hasMore"));
    if (!is_default && key != "progressToken") result.set(key, essence(value));
  }
  return result;
}

TEST_CASE("each official example round-trips, or is listed with a reason" * doctest::skip(!has_test_data())) {
  const auto trips = example_round_trips();
  std::size_t round_tripped = 0;
  std::size_t listed = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(data_path("mcp-schema/2026-07-28/examples"))) {
    if (!file.is_regular_file()) continue;
    const std::string type = file.path().parent_path().filename().string();
    INFO(type, "/", file.path().filename().string());
    if (examples_without_a_type().contains(type)) {
      ++listed;
      continue;
    }
    const Json example = Json::parse(read_file(file.path()));
    CHECK(essence(trips.at(type)(example)) == essence(example));
    ++round_tripped;
  }
  MESSAGE(round_tripped, " examples round-trip and ", listed, " are listed");
  CHECK(round_tripped + listed == 129);
}

}  // namespace
}  // namespace parley::test
