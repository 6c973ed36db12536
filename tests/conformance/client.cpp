// The client that the official conformance suite runs, with the server's URL as its argument. The scenario, which comes
// in the environment, chooses only credentials and calls.
#include <curl/curl.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "parley/parley.hpp"
#include "parley/skills.hpp"

namespace {

using parley::Json;

std::string variable(const char* name, const char* fallback) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

/// Stands in for a person: the suite's login page redirects at once.
std::string follow_login_page(const std::string& url, const std::stop_token& /*stop*/) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(easy.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(easy.get(), CURLOPT_PROXY, "");
  const char* location = nullptr;
  if (curl_easy_perform(easy.get()) == CURLE_OK) curl_easy_getinfo(easy.get(), CURLINFO_REDIRECT_URL, &location);
  if (location == nullptr) throw std::runtime_error("the login page did not redirect");
  return location;
}

parley::OAuthOptions credentials_for(std::string_view scenario, const Json& context) {
  const auto given = [&](std::string_view key) { return std::string(context[key].string_or("")); };
  parley::OAuthOptions oauth{.browser =
                                 [] {
                                   return parley::Login{"http://127.0.0.1:3000/callback", follow_login_page};
                                 },
                             .client = {.id = given("client_id"),
                                        .secret = given("client_secret"),
                                        .private_key = given("private_key_pem"),
                                        .issuer = given("issuer")},
                             .client_metadata_url = "https://conformance-test.local/client-metadata.json",
                             .dpop = scenario.starts_with("auth/dpop")};
  // The suite gives most clients' secrets without their issuer, which it starts on a free port of this machine.
  oauth.confirm_issuer = [](const std::string& issuer, const std::string& /*server*/) {
    return issuer.starts_with("http://localhost:") || issuer.starts_with("http://127.0.0.1:");
  };
  if (scenario.starts_with("auth/client-credentials")) oauth.grant = parley::ClientCredentials();
  if (scenario == "auth/wif-jwt-bearer")
    oauth.grant = parley::JwtBearer{[jwt = given("valid_jwt")](const std::string& /*issuer*/) { return jwt; }};
  if (scenario == "auth/enterprise-managed-authorization")
    oauth.grant = parley::EnterpriseManaged{.token_endpoint = given("idp_token_endpoint"),
                                            .client = {.id = given("idp_client_id")},
                                            .id_token = [token = given("idp_id_token")] { return token; }};
  return oauth;
}

parley::Handlers agreeable_handlers() {
  return {.form = [](const parley::FormRequest& /*request*/) { return parley::ElicitResult::accept(); },
          .sampling = [](const parley::SamplingRequest& /*request*/) { return parley::SamplingResult(); },
          .roots = [](const parley::RootsRequest& /*request*/) { return std::vector<parley::Root>(); }};
}

/// A value of the right type for each property of a tool's input.
Json sample_arguments(const Json& schema) {
  Json arguments;
  for (const auto& [name, property] : schema["properties"].members())
    arguments.set(name, property["type"] == "string" ? Json("sample") : Json(2));
  return arguments;
}

void call_tools(const parley::Tools& tools, std::string_view scenario, const Json& context) {
  const std::vector<parley::Tool> listed = tools.list();
  if (scenario == "json-schema-ref-no-deref") return;
  if (scenario == "json-schema-2020-12-preservation") {
    tools.call(listed.at(1).name, {{"schema", listed.at(0).input_schema}});
  } else if (context.contains("toolCalls")) {
    for (const Json& call : context["toolCalls"]) tools.call(call["name"].as_string(), call["arguments"]);
  } else {
    for (const parley::Tool& tool : listed) tools.call(tool.name, sample_arguments(tool.input_schema));
  }
}

/// Loads each skill, and then reads its other files, as a model that follows it would.
void load_skills(const parley::Skills& skills, std::string_view scenario) {
  const std::vector<parley::Skill> listed = skills.list();
  if (scenario == "sep-2640-client-no-prefetch") return;
  for (const parley::Skill& skill : listed) {
    try {
      skills.read(skill);
      for (const parley::SkillFile& file : skill.manifest.files)
        if (file.uri != skill.uri) skills.read(skill, file.uri);
    } catch (const parley::SkillError& error) {
      std::fprintf(stderr, "%s\n", error.what());
    }
  }
}

void run(const char* url) {
  const std::string scenario = variable("MCP_CONFORMANCE_SCENARIO", "");
  const Json context = Json::parse(variable("MCP_CONFORMANCE_CONTEXT", "{}"));
  const auto client = parley::connect(parley::dial(url, {.oauth = credentials_for(scenario, context)}),
                                      {.handlers = agreeable_handlers()});
  if (const parley::Skills skills(client); skills) {
    load_skills(skills, scenario);
    return;
  }
  if (client.tools()) call_tools(client.tools(), scenario, context);
  if (const auto resources = client.resources())
    for (const parley::Resource& resource : resources.list()) resources.read(resource.uri);
  if (const auto prompts = client.prompts())
    for (const parley::Prompt& prompt : prompts.list()) prompts.get(prompt.name);
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count != 2) throw std::runtime_error("usage: parley-conformance-client URL");
    run(arguments[1]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
