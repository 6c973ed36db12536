// The floor under any client on libcurl: one prepared request with the headers that MCP asks for, and no JSON at all.
#include <curl/curl.h>

#include <deque>
#include <memory>

#include "measure.hpp"

namespace bench {
namespace {

constexpr const char* request =
    R"({"jsonrpc":"2.0","id":12345,"method":"tools/call","params":{"name":"echo","arguments":{"message":"hello"}}})";

std::size_t keep_body(const char* bytes, std::size_t /*one*/, std::size_t size, void* body) {
  static_cast<std::string*>(body)->append(bytes, size);
  return size;
}

struct Slot {
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
  std::string body;
};

void run(const Task& task) {
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Accept: application/json, text/event-stream"), curl_slist_free_all);
  curl_slist_append(headers.get(), "Content-Type: application/json");
  if (std::getenv("MODERN") == nullptr) {
    curl_slist_append(headers.get(), "MCP-Protocol-Version: 2025-11-25");
  } else {
    for (const char* line : {"MCP-Protocol-Version: 2026-07-28", "Mcp-Method: tools/call", "Mcp-Name: echo"})
      curl_slist_append(headers.get(), line);
  }
  std::deque<Slot> slots(task.shape == "window" ? 64 : 1);
  const std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi(curl_multi_init(), curl_multi_cleanup);
  for (Slot& slot : slots) {
    curl_easy_setopt(slot.easy.get(), CURLOPT_URL, task.target.c_str());
    curl_easy_setopt(slot.easy.get(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(slot.easy.get(), CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(slot.easy.get(), CURLOPT_POSTFIELDS, request);
    curl_easy_setopt(slot.easy.get(), CURLOPT_WRITEFUNCTION, keep_body);
    curl_easy_setopt(slot.easy.get(), CURLOPT_WRITEDATA, &slot.body);
    curl_easy_setopt(slot.easy.get(), CURLOPT_PRIVATE, &slot);
    curl_multi_add_handle(multi.get(), slot.easy.get());
  }
  measure(task, [&] {
    int count = 0;
    int ended = 0;
    curl_multi_perform(multi.get(), &count);
    for (const CURLMsg* message = nullptr; (message = curl_multi_info_read(multi.get(), &count)) != nullptr; ++ended) {
      Slot* slot = nullptr;
      curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &slot);
      expect(message->data.result == CURLE_OK && slot->body.find("hello") != std::string::npos);
      slot->body.clear();
      curl_multi_remove_handle(multi.get(), slot->easy.get());
      curl_multi_add_handle(multi.get(), slot->easy.get());
    }
    if (ended == 0) curl_multi_poll(multi.get(), nullptr, 0, 1000, nullptr);
    return ended;
  });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { bench::run(bench::Task(argc, argv)); }
