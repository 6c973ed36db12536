#include "toolkit/fake/fake_core.hpp"

namespace parley::testing {

FakeRequest::FakeRequest(std::shared_ptr<detail::FakeLink> link, Json message)
    : link_(std::move(link)), message_(std::move(message)) {}

void FakeRequest::reply(Json result) const {
  if (link_->modern && result.is_object()) {
    const auto by_default = [&](std::string_view key, const Json& value) {
      if (!result.contains(key)) result.set(key, value);
    };
    by_default("resultType", "complete");
    const std::string_view method = message_["method"].as_string();
    if (result["resultType"] == "complete" &&
        (method.ends_with("/list") || method == "resources/read" || method == "server/discover")) {
      by_default("ttlMs", 0);
      by_default("cacheScope", "private");
    }
  }
  link_->send({{"id", id()}, {"result", std::move(result)}});
}

void FakeRequest::reply_text(std::string_view text) const {
  reply({{"content", Json::array({{{"type", "text"}, {"text", text}}})}});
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
  if (!link_->modern) return link_->send({{"id", name}, {"method", method}, {"params", params}});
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
