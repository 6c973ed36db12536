// A small host: the servers of a config file, a model behind any OpenAI-compatible URL, and the loop between them.
//
//   sample-agent mcp.json http://localhost:11434/v1 MODEL ["What is in my notes?"]
//
// Without a question it reads one from each line of input. It asks before each tool call, and Ctrl-C stops the work on
// a question. Edits to the config take effect at the next turn. What the servers offer is kept in CONFIG.snapshots, so
// that next time each starts only when it is needed. OPENAI_API_KEY is sent if it is set.
#include <curl/curl.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <memory>
#include <mutex>
#include <parley/config.hpp>
#include <parley/files.hpp>
#include <parley/hub.hpp>
#include <parley/model_apis.hpp>
#include <set>

using parley::Json;
using namespace std::chrono_literals;

namespace {

/// A model that has not answered by now is going round in circles.
constexpr int max_turns = 20;
/// Beyond this, definitions crowd out the conversation, and the model searches for them instead.
constexpr std::size_t max_tools_to_send = 32;

std::atomic<bool> working{false};
std::atomic<bool> interrupted{false};

void on_interrupt(int signal) {
  if (!working) std::_Exit(128 + signal);
  interrupted = true;
}

std::size_t append_to_string(char* data, std::size_t /*one*/, std::size_t size, void* text) {
  static_cast<std::string*>(text)->append(data, size);
  return size;
}

int abort_if_interrupted(void* /*data*/, curl_off_t /*expected*/, curl_off_t /*received*/, curl_off_t /*to_send*/,
                         curl_off_t /*sent*/) {
  return interrupted ? 1 : 0;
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
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFOFUNCTION, abort_if_interrupted);
  curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, 0L);
  const CURLcode code = curl_easy_perform(curl.get());
  if (interrupted) throw std::runtime_error("stopped");
  if (code != CURLE_OK) throw std::runtime_error(std::string("cannot reach the model: ") + curl_easy_strerror(code));
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status != 200) throw std::runtime_error("the model answered " + std::to_string(status) + ": " + reply);
  return Json::parse(reply);
}

/// The person's answer, which is empty once the input has ended.
std::string ask(const std::string& question) {
  std::cerr << question + '\n';  // In one piece, since a status may be printed from another thread.
  std::string answer;
  std::getline(std::cin, answer);
  return answer;
}

void report_problem(const parley::ServerStatus& server) {
  if (!server.problem.empty()) std::cerr << server.name + ": " + server.problem + '\n';
}

class Agent {
 public:
  Agent(std::string config, const std::string& base_url, std::string model)
      : config_(std::move(config)),
        url_(base_url + (base_url.ends_with('/') ? "" : "/") + "chat/completions"),
        model_(std::move(model)) {}

  std::string answer(const std::string& question) {
    messages_.push_back({{"role", "user"}, {"content", question}});
    for (int turn = 0; turn < max_turns && !interrupted; ++turn) {
      update_servers();
      const auto tools = hub_.tools();
      Json request = {{"model", model_}, {"messages", messages_}};
      if (tools.size() > max_tools_to_send) {
        request.set("tools", parley::openai::tools(parley::discovery_tools()));
      } else if (!tools.empty()) {
        request.set("tools", parley::openai::tools(tools));
      }
      const Json message = post(url_, request)["choices"][0]["message"];
      if (!message.is_object()) throw std::runtime_error("the model's reply has no message");
      messages_.push_back(message);
      if (message["tool_calls"].empty()) return std::string(message["content"].string_or(""));
      run_tools(message["tool_calls"]);
    }
    throw std::runtime_error(interrupted ? "stopped" : "the model gave no answer, and used up its turns");
  }

 private:
  struct Approval {
    parley::ToolUse use;
    parley::Reply<bool> reply;
  };

  parley::HubOptions hub_options() {
    const auto queue = [this](const parley::ToolUse& use, const parley::Reply<bool>& reply) {
      const std::lock_guard lock(mutex_);
      approvals_.push_back({use, reply});
    };
    const auto add_snapshot = [this](parley::HubServer& server) {
      if (const Json* stored = snapshots_.find(server.name)) server.snapshot = parley::Snapshot::parse(stored->dump());
    };
    // With `restart`, the next call starts a server that has crashed. A first `npx` needs time to download.
    return {.client = {.restart = true},
            .patience = 20s,
            .approve = queue,
            .on_status = report_problem,
            .prepare = add_snapshot};
  }

  void update_servers() {
    try {
      hub_.apply(parley::load_config(config_));
    } catch (const parley::UsageError& error) {
      std::cerr << "keeping the servers as they were: " + std::string(error.what()) + '\n';
    }
    hub_.wait();
    for (const parley::HeldTool& held : hub_.held()) {
      const std::string definition = parley::to_json<parley::Tool>(held.tool).dump();
      if (asked_about_.insert(definition).second &&
          ask("accept the new or changed tool " + definition + "? [y/n]") == "y")
        hub_.accept(held);
    }
    const Json before = snapshots_;
    for (const parley::ServerStatus& server : hub_.status())
      if (server.state == parley::ServerState::ready) snapshots_.set(server.name, hub_.snapshot(server.name).json());
    if (snapshots_ != before) parley::replace_file(snapshots_file_, snapshots_.dump());
  }

  /// Starts them all, and then collects each. Every call gets a result, or the API would refuse the next request.
  void run_tools(const Json& requests) {
    std::stop_source stop;
    std::vector<parley::Call<parley::ToolResult>> calls;
    for (const Json& request : requests)
      calls.push_back(hub_.call_async(request["function"]["name"].string_or(""), request["function"]["arguments"],
                                      {.stop = stop.get_token(), .tag = request["id"]}));
    for (std::size_t index = 0; index < calls.size(); ++index) {
      // A signal handler cannot wake a thread, so this looks often enough to feel immediate.
      while (!calls[index].wait_for(20ms)) {
        ask_for_approvals();
        if (interrupted) stop.request_stop();
      }
      parley::ToolResult result;
      try {
        result = calls[index].get();
      } catch (const parley::Error& error) {
        result = parley::error_result(error.what());  // The model can often put it right.
      }
      messages_.push_back(parley::openai::tool_result(requests[index]["id"].string_or(""), result));
    }
  }

  void ask_for_approvals() {
    std::unique_lock lock(mutex_);
    const std::vector<Approval> waiting = std::exchange(approvals_, {});
    lock.unlock();
    for (const auto& [use, reply] : waiting) {
      if (reply.stop_token().stop_requested()) continue;
      std::string answer = "y";
      if (!interrupted && !always_allowed_.contains(use.tool.name))
        answer = ask("run " + use.tool.name + ' ' + use.arguments.dump() + " for " + use.tag.dump() +
                     "? [y, always, or why not]");
      if (interrupted) answer = "stop";
      if (answer == "always") always_allowed_.insert(use.tool.name);
      if (answer == "y" || answer == "always") {
        reply(true);
      } else {
        reply.fail(std::make_exception_ptr(parley::RefusedError("the user refused: " + answer)));
      }
    }
  }

  const std::string config_;
  const std::string url_;
  const std::string model_;
  const std::string snapshots_file_ = config_ + ".snapshots";
  Json snapshots_ =
      std::filesystem::exists(snapshots_file_) ? Json::parse(parley::read_whole_file(snapshots_file_)) : Json();
  Json messages_ = Json::array();
  std::set<std::string> always_allowed_;
  std::set<std::string> asked_about_;
  std::mutex mutex_;
  std::vector<Approval> approvals_;
  // Last, so that it closes before what its callbacks use is gone.
  parley::Hub hub_{parley::load_config(config_), hub_options()};
};

bool print_answer(Agent& agent, const std::string& question) {
  interrupted = false;
  working = true;
  try {
    const std::string answer = agent.answer(question);
    working = false;
    std::cout << answer << '\n' << std::flush;
    return true;
  } catch (const std::runtime_error& error) {
    working = false;
    std::cerr << std::string(error.what()) + '\n';
    return false;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4 && argc != 5) {
    std::cerr << "usage: sample-agent CONFIG BASE-URL MODEL [QUESTION]\n";
    return 2;
  }
  std::signal(SIGINT, on_interrupt);
  Agent agent(argv[1], argv[2], argv[3]);
  if (argc == 5) return print_answer(agent, argv[4]) ? 0 : 1;
  for (std::string question; std::getline(std::cin, question);) print_answer(agent, question);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
