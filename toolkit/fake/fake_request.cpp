#include "toolkit/fake/enforcement.hpp"
#include "toolkit/fake/fake_core.hpp"

namespace parley::testing {
namespace {

Json text_blocks(std::string_view text) { return Json::array({{{"type", "text"}, {"text", text}}}); }

/// The definition of the tool that a request calls, where the contract is enforced. Otherwise null.
Json enforced_tool(const detail::FakeLink& link, const Json& request) {
  const auto server = link.enforcer.lock();
  if (!server || request["method"] != "tools/call") return nullptr;
  return server->definition_of("tools", request["params"]["name"]);
}

}  // namespace

FakeRequest::FakeRequest(std::shared_ptr<detail::FakeLink> link, Json message)
    : link_(std::move(link)), message_(std::move(message)) {}

void FakeRequest::reply(Json result) const {
  const std::string_view method = message_["method"].string_or({});
  if (link_->modern() && result.is_object()) {
    const auto by_default = [&](std::string_view key, const Json& value) {
      if (!result.contains(key)) result.set(key, value);
    };
    by_default("resultType", "complete");
    if (result["resultType"] == "complete" &&
        (method.ends_with("/list") || method == "resources/read" || method == "server/discover")) {
      by_default("ttlMs", 0);
      by_default("cacheScope", "private");
    }
  }
  // The lists and the handshake are the contract itself.
  if (!link_->enforcer.expired() && (method == "tools/call" || method == "prompts/get" || method == "resources/read")) {
    if (result.contains("structuredContent") && !result.contains("content"))
      result.set("content", text_blocks(result["structuredContent"].dump()));
    try {
      detail::require_result(link_->revision, method, enforced_tool(*link_, message_), result);
    } catch (const RpcError& error) {
      fail(error.code(), error.message(), error.data());
      return;
    }
  }
  link_->send({{"id", id()}, {"result", std::move(result)}});
}

void FakeRequest::reply_text(std::string_view text) const {
  Json result = {{"content", text_blocks(text)}};
  if (const Json tool = enforced_tool(*link_, message_); tool.contains("outputSchema"))
    if (const auto structured = detail::structured_form_of(text, tool["outputSchema"]))
      result.set("structuredContent", *structured);
  reply(std::move(result));
}

void FakeRequest::fail(std::int64_t code, std::string_view message, const Json& data) const {
  Json error = {{"code", code}, {"message", message}};
  link_->send({{"id", id()}, {"error", data.is_null() ? error : error.set("data", data)}});
}

void FakeRequest::progress(double done, std::optional<double> total) const {
  const Json* token = params()["_meta"].find("progressToken");
  if (token == nullptr) return;
  Json report = {{"progressToken", *token}, {"progress", done}};
  notify("notifications/progress", total ? report.set("total", *total) : report);
}

void FakeRequest::notify(std::string_view method, const Json& params) const { link_->notify(method, params); }

void FakeRequest::ask(std::string_view method, const Json& params, detail::Continuation then) const {
  const std::string name = link_->expect_answer(message_, std::move(then));
  if (!link_->modern()) {
    link_->send({{"id", name}, {"method", method}, {"params", params}});
    return;
  }
  reply({{"resultType", "input_required"},
         {"inputRequests", {{"input", {{"method", method}, {"params", params}}}}},
         {"requestState", name}});
}

void FakeRequest::send_raw(std::string text) const { link_->send_raw(std::move(text)); }

void FakeRequest::crash(int exit_code) const {
  link_->close(
      ConnectionError("the fake server exited with code " + std::to_string(exit_code), {.exit_code = exit_code}));
}

}  // namespace parley::testing
