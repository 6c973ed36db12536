// An agent: the servers of a config file, a model behind any OpenAI-compatible URL, and the loop between them. It runs
// whatever tools the model picks; `HubOptions::approve` would ask first. OPENAI_API_KEY is sent if it is set.
//
//   sample-agent mcp.json http://localhost:11434/v1 MODEL "What is in my notes?"
#include <curl/curl.h>

#include <cstdlib>
#include <iostream>
#include <memory>
#include <parley/config.hpp>
#include <parley/hub.hpp>
#include <parley/model_apis.hpp>

using parley::Json;

namespace {

constexpr int max_turns = 20;

std::size_t append_to_string(char* data, std::size_t /*one*/, std::size_t size, void* text) {
  static_cast<std::string*>(text)->append(data, size);
  return size;
}

Json post(const std::string& url, const Json& request) {
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  const std::string body = request.dump();
  std::string reply;
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl.get(), CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  curl_easy_setopt(curl.get(), CURLOPT_XOAUTH2_BEARER, std::getenv("OPENAI_API_KEY"));
  curl_easy_setopt(curl.get(), CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, 600L);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, append_to_string);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &reply);
  if (const CURLcode code = curl_easy_perform(curl.get()); code != CURLE_OK)
    throw std::runtime_error(std::string("cannot reach the model: ") + curl_easy_strerror(code));
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status != 200) throw std::runtime_error("the model answered " + std::to_string(status) + ": " + reply);
  return Json::parse(reply);
}

/// A bad call is the model's to put right, so it gets the error as the result.
parley::ToolResult run_tool(const parley::Hub& hub, const Json& function) {
  std::cerr << "calling " << function << '\n';
  try {
    const Json& arguments = function["arguments"];
    return hub.call(function["name"].as_string(), arguments == "" ? Json() : Json::parse(arguments.as_string()));
  } catch (const parley::Error& error) {
    return parley::error_result(error.what());
  }
}

std::string answer(const parley::Hub& hub, const std::string& base_url, const char* model, const char* question) {
  const std::string url = base_url + (base_url.ends_with('/') ? "" : "/") + "chat/completions";
  Json messages = Json::array({Json{{"role", "user"}, {"content", question}}});
  for (int turn = 0; turn < max_turns; ++turn) {
    Json request = {{"model", model}, {"messages", messages}};
    if (const Json tools = parley::openai::tools(hub.tools()); !tools.empty()) request.set("tools", tools);
    const Json message = post(url, request)["choices"][0]["message"];
    if (!message.is_object()) throw std::runtime_error("the model's reply has no message");
    if (message["tool_calls"].empty()) return std::string(message["content"].string_or(""));
    messages.push_back(message);
    for (const Json& call : message["tool_calls"])
      messages.push_back(parley::openai::tool_result(call["id"].as_string(), run_tool(hub, call["function"])));
  }
  throw std::runtime_error("the model gave no answer in " + std::to_string(max_turns) + " turns");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) {
    std::cerr << "usage: sample-agent CONFIG BASE-URL MODEL QUESTION\n";
    return 2;
  }
  const parley::Hub hub(parley::load_config(argv[1]), {.patience = std::chrono::seconds(20)});
  hub.wait();
  for (const parley::ServerStatus& server : hub.status())
    if (!server.problem.empty()) std::cerr << server.name << ": " << server.problem << '\n';
  std::cout << answer(hub, argv[2], argv[3], argv[4]) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
