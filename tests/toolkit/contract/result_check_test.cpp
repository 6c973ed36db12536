// Our shapes of results against the official schemas.
#include "parley/result_check.hpp"

#include "parley/schema.hpp"
#include "tests/support/paths.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {
namespace {

struct SampleResult {
  std::string method;
  std::string definition;
  std::string members;
};

/// Results with every member that any revision has.
std::vector<SampleResult> sample_results() {
  const std::string icons = "'icons':[{'src':'a:b','mimeType':'a/b','sizes':['any'],'theme':'dark'}]";
  const std::string named = "'name':'n','title':'t','description':'d','_meta':{}," + icons;
  const std::string notes = "'annotations':{'audience':['user'],'priority':1,'lastModified':'then'}";
  const std::string resource = "'uri':'a:b','mimeType':'a/b','size':1," + notes + "," + named;
  const std::string info = "{'name':'n','version':'1','title':'t','description':'d','websiteUrl':'a:b'," + icons + "}";
  const std::string greeting =
      "'instructions':'i','capabilities':{'tools':{'listChanged':true},'prompts':{'listChanged':true},'logging':{},"
      "'resources':{'listChanged':true,'subscribe':true},'completions':{},'experimental':{'a':{}},'extensions':{'a':{}}"
      ","
      "'tasks':{'list':{},'cancel':{},'requests':{'tools':{'call':{}}}}}";
  std::vector<SampleResult> samples = {
      {"initialize", "InitializeResult", "'protocolVersion':'v','serverInfo':" + info + "," + greeting},
      {"server/discover", "DiscoverResult",
       "'supportedVersions':['v'],'_meta':{'io.modelcontextprotocol/serverInfo':" + info + "}," + greeting},
      {"tools/list", "ListToolsResult",
       "'nextCursor':'c','tools':[{'inputSchema':{'type':'object'},'execution':{'taskSupport':'optional'},"
       "'annotations':{'title':'t','readOnlyHint':true,'destructiveHint':true,'idempotentHint':true,'openWorldHint':"
       "true}," +
           named + "}]"},
      {"prompts/list", "ListPromptsResult",
       "'prompts':[{'arguments':[{'name':'n','title':'t','description':'d','required':true}]," + named + "}]"},
      {"resources/list", "ListResourcesResult", "'_meta':{},'resources':[{" + resource + "}]"},
      {"resources/templates/list", "ListResourceTemplatesResult",
       "'resourceTemplates':[{'uriTemplate':'a:{b}','mimeType':'a/b'," + notes + "," + named + "}]"},
      {"resources/read", "ReadResourceResult",
       "'contents':[{'uri':'a:b','mimeType':'a/b','text':'t','_meta':{}},{'uri':'a:b','blob':'AAAA'}]"},
      {"completion/complete", "CompleteResult", "'completion':{'values':['v'],'total':1,'hasMore':true}"},
      {"prompts/get", "GetPromptResult",
       "'description':'d','messages':[{'role':'user','content':{'type':'text','text':'t'}}]"},
      {"tools/call", "CallToolResult",
       "'isError':false,'structuredContent':{},'content':[{'type':'resource_link'," + resource + "}]"},
  };
  for (const char* block :
       {"'type':'text','text':'t'", "'type':'image','data':'AAAA','mimeType':'a/b'",
        "'type':'audio','data':'AAAA','mimeType':'a/b'", "'type':'resource','resource':{'uri':'a:b','text':'t'}"})
    samples.push_back({"tools/call", "CallToolResult",
                       "'structuredContent':{},'content':[{'_meta':{}," + notes + "," + block + "}]"});
  return samples;
}

/// The value with each one part in turn left out, or replaced by a value of each type.
std::vector<Json> damaged_forms(const Json& value) {
  std::vector<Json> forms{nullptr, true, -1, 1.5, "AAAA", Json::array(), Json()};
  for (const auto& [key, member] : value.members()) {
    if (key == "inputSchema") continue;
    forms.push_back(Json(value).erase(key));
    for (const Json& form : damaged_forms(member)) forms.push_back(Json(value).set(key, form));
  }
  for (const Json& item : value)
    for (const Json& form : damaged_forms(item)) forms.push_back(Json::array({form}));
  return forms;
}

}  // namespace

TEST_CASE("a result is refused exactly when the official schema refuses it" * doctest::skip(!has_test_data())) {
  std::size_t valid = 0;
  std::size_t invalid = 0;
  for (const Revision revision : all_revisions) {
    const Json official = Json::parse(read_file(data_path("mcp-schema") / to_string(revision) / "schema.json"));
    const std::string folder = official.contains("$defs") ? "$defs" : "definitions";
    for (const SampleResult& sample : sample_results()) {
      if (!official[folder].contains(sample.definition)) continue;
      const Schema schema(Json(official).set("$ref", "#/" + folder + "/" + sample.definition));
      const Json whole = loose("{'resultType':'complete','ttlMs':0,'cacheScope':'public'," + sample.members + "}");
      for (const Json& result : damaged_forms(whole)) {
        // A tool's schemas, even missing ones, are a rule of their own.
        if (result["tools"][0] == Json()) continue;
        const bool allowed = schema.validate(result).status == Verdict::Status::valid;
        ++(allowed ? valid : invalid);
        if (result_violations(revision, sample.method, result).empty() != allowed)
          FAIL_CHECK(to_string(revision), " ", sample.method, std::string(allowed ? " allows " : " forbids "), result);
      }
    }
  }
  MESSAGE(valid, " valid and ", invalid, " invalid results");
  CHECK(valid > 1000);
  CHECK(invalid > 3000);
}

TEST_CASE("a violation names the member at fault, and what is not yet a result has none") {
  const auto pointer = [](const char* method, const char* result) {
    return result_violations(latest_legacy_revision, method, loose(result)).at(0).pointer;
  };
  CHECK(pointer("prompts/get", "{'messages':[{'role':'user','content':'hi'}]}") == "/messages/0/content");
  CHECK(pointer("tools/call", "{'content':[{'type':'json','json':{}}]}") == "/content/0/type");
  CHECK(pointer("tools/call", "{'content':[{'type':'image','mimeType':'a/b','data':'data:a/b;base64,AA'}]}") ==
        "/content/0/data");
  CHECK(result_violations(latest_revision, "tools/call", loose("{'resultType':'input_required'}")).empty());
  CHECK(result_violations(latest_legacy_revision, "tools/call", loose("{'task':{}}")).empty());
}

}  // namespace parley::test
