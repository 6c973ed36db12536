#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

Json form_params() {
  return Json::parse(R"({"message":"Who?","requestedSchema":{"type":"object",
      "properties":{"name":{"type":"string","default":"nobody"},"age":{"type":"integer","default":30},"note":{"type":"string"}}}})");
}

Json sampling_params() {
  return Json::parse(R"({"maxTokens":9,"messages":[{"role":"user","content":{"type":"text","text":"Hi"}}]})");
}

/// Starts a call in which the server asks this, and returns the client's answer as structured content.
Call<ToolResult> ask_async(Rig& rig, std::string_view method, const Json& params) {
  rig.server.tool({.name = "ask"}, [method, params](const FakeRequest& call) {
    call.ask(method, params, [](const FakeRequest& resumed, const Json& answer) {
      resumed.reply({{"structuredContent", answer}});
    });
  });
  return rig.client().tools().call_async("ask");
}

/// The client's answer. A modern call fails where a legacy client sends an error, and both come out as `{"error":
/// code}`.
Json ask(Rig& rig, std::string_view method, const Json& params) {
  try {
    const Json answer = *ask_async(rig, method, params).get().structured_content;
    return answer.contains("error") ? Json{{"error", answer["error"]["code"]}} : answer;
  } catch (const RpcError& error) {
    return {{"error", error.code()}};
  }
}

Json declared_by(Rig& rig) {
  rig.client().tools().call("t");
  return is_modern(rig.client().revision())
             ? rig.last_params("tools/call")["_meta"]["io.modelcontextprotocol/clientCapabilities"]
             : rig.last_params("initialize")["capabilities"];
}

TEST_CASE("a client with no handlers declares nothing and answers sampling with -32601") {
  for (const Revision revision : all_revisions) {
    Rig rig(revision, {{"tools", {}}});
    CHECK(declared_by(rig) == Json());
    if (is_modern(revision)) {
      CHECK_THROWS_AS(ask(rig, "sampling/createMessage", sampling_params()), ProtocolError);
    } else {
      CHECK(ask(rig, "sampling/createMessage", sampling_params())["error"] == -32601);
    }
    CHECK(rig.diagnosed(DiagnosticKind::undeclared_request));
    CHECK_THROWS_AS(rig.client().roots_changed(), UsageError);
  }
}

TEST_CASE("what the client declares comes from its handlers, as each revision spells it") {
  const auto elicit = [](const auto&) { return ElicitResult(); };
  const auto sample = [](const SamplingRequest&) { return SamplingResult(); };
  const auto roots = [](const RootsRequest&) { return std::vector<Root>(); };
  const Handlers all{.form = elicit, .url = elicit, .sampling_with_tools = sample, .roots = roots};
  const std::vector<std::tuple<Revision, Handlers, std::string>> cases{
      {Revision::v2026_07_28, all, R"({"roots":{},"sampling":{"tools":{}},"elicitation":{"form":{},"url":{}}})"},
      {Revision::v2025_11_25, {.url = elicit, .sampling = sample}, R"({"sampling":{},"elicitation":{"url":{}}})"},
      {Revision::v2025_06_18, all, R"({"roots":{"listChanged":true},"sampling":{},"elicitation":{}})"},
      {Revision::v2025_06_18, {.url = elicit}, "{}"},
      {Revision::v2024_11_05, {.form = elicit}, "{}"}};
  for (const auto& [revision, handlers, expected] : cases) {
    Rig rig(revision, {{"tools", {}}});
    rig.options.revision = revision;
    rig.options.handlers = handlers;
    CHECK(declared_by(rig) == Json::parse(expected));
    CHECK(rig.client().server().client_capabilities == Json::parse(expected));
  }
}

TEST_CASE("a form gets the schema's defaults, and a refusal carries no content") {
  IN_BOTH_ERAS(rig) {
    ElicitResult answer = ElicitResult::accept({{"name", "me"}});
    rig.options.handlers.form = [&](const FormRequest& form) {
      CHECK(form.message == "Who?");
      return answer;
    };
    CHECK(ask(rig, "elicitation/create", form_params()) ==
          Json{{"action", "accept"}, {"content", {{"name", "me"}, {"age", 30}}}});
    answer.action = ElicitAction::decline;
    CHECK(ask(rig, "elicitation/create", form_params()) == Json{{"action", "decline"}});
    answer = ElicitResult::accept({{"age", "old"}});
    CHECK(ask(rig, "elicitation/create", form_params())["error"] == -32603);
    CHECK_CONTAINS(rig.diagnostics.at(0).message, "/age");
  }
}

TEST_CASE("URL mode, sampling with tools and roots reach their handlers") {
  IN_BOTH_ERAS(rig) {
    rig.options.handlers = {
        .url =
            [](const UrlRequest& page) {
              return page.url == "https://example.com/" ? ElicitResult::accept() : ElicitResult::cancel();
            },
        .sampling =
            [](const SamplingRequest& chat) {
              return SamplingResult{"plain", chat.messages.at(0).content};
            },
        .sampling_with_tools =
            [](const SamplingRequest& chat) {
              return SamplingResult{
                  "agent", {TextContent{"Let me look."}, ToolUseContent{"1", chat.tools.at(0).name}}, "toolUse"};
            },
        .roots = [](const RootsRequest&) { return std::vector<Root>{{"file:///a"}}; }};
    CHECK(ask(rig, "elicitation/create", {{"mode", "url"}, {"message", ""}, {"url", "https://example.com/"}}) ==
          Json{{"action", "accept"}});
    CHECK(ask(rig, "sampling/createMessage", sampling_params())["content"]["text"] == "Hi");
    const Json with_tools = sampling_params().set("tools", Json::array({{{"name", "look"}}}));
    CHECK(ask(rig, "sampling/createMessage", with_tools)["content"][1]["name"] == "look");
    CHECK(ask(rig, "roots/list", {})["roots"][0]["uri"] == "file:///a");
    CHECK(ask(rig, "sampling/createMessage", {{"maxTokens", 1}})["error"] == -32602);

    rig.client().roots_changed();
    rig.loop.settle();
    CHECK(rig.count("notifications/roots/list_changed") == (is_modern(revision) ? 0 : 1));
  }
}

TEST_CASE("a mode or sub-flag that was not declared gets -32602") {
  Rig rig(Revision::v2025_11_25);
  rig.options.handlers = {.url = [](const UrlRequest&) { return ElicitResult(); },
                          .sampling = [](const SamplingRequest&) { return SamplingResult(); }};
  CHECK(ask(rig, "elicitation/create", form_params())["error"] == -32602);
  CHECK(ask(rig, "sampling/createMessage", sampling_params().set("toolChoice", {}))["error"] == -32602);
}

TEST_CASE("a handler that throws or drops its reply fails only its own request, and leaks nothing") {
  IN_BOTH_ERAS(rig) {
    int turn = 0;
    rig.options.handlers.roots = [&](const RootsRequest&, const Reply<std::vector<Root>>&) {
      if (++turn == 1) throw std::runtime_error("secret detail");
      if (turn == 2) throw RpcError(-1, "The user said no");
    };
    CHECK(ask(rig, "roots/list", {})["error"] == -32603);
    CHECK_CONTAINS(rig.diagnostics.at(0).message, "secret detail");
    CHECK(ask(rig, "roots/list", {})["error"] == -1);
    CHECK(ask(rig, "roots/list", {})["error"] == -32603);
    CHECK(!contains(Json::array(rig.server.received()).dump(), "secret"));
    CHECK(rig.client().tools().call("t").text() == "done");
  }
}

TEST_CASE("a handler may answer later, and its call's clocks stand still meanwhile") {
  IN_BOTH_ERAS(rig) {
    std::optional<Reply<ElicitResult>> pending;
    rig.options.handlers.form = [&](const FormRequest&, const Reply<ElicitResult>& reply) { pending = reply; };
    rig.add_held_tool();
    auto call = ask_async(rig, "elicitation/create", form_params());
    rig.loop.settle();
    CHECK_THROWS_AS(rig.client().tools().call("held"), TimeoutError);
    rig.loop.advance(20min);
    CHECK(!pending->stop_token().stop_requested());
    (*pending)(ElicitResult::decline());
    (*pending)(ElicitResult::accept());
    CHECK((*call.get().structured_content)["action"] == "decline");
  }
}

TEST_CASE("a handler learns that its request was cancelled, timed out or lost") {
  for (const std::string_view how : {"cancel", "timeout", "close"}) {
    IN_BOTH_ERAS(rig) {
      std::optional<Reply<ElicitResult>> pending;
      rig.options.handlers.form = [&](const FormRequest&, const Reply<ElicitResult>& reply) { pending = reply; };
      auto call = ask_async(rig, "elicitation/create", form_params());
      rig.loop.settle();
      if (how == "close") rig.client().close();
      if (how == "cancel")
        is_modern(revision) ? call.cancel() : rig.server.notify("notifications/cancelled", {{"requestId", "ask-1"}});
      rig.loop.advance(how == "timeout" ? 31min : 1s);
      CHECK(pending->stop_token().stop_requested());

      const std::size_t before = rig.server.received().size();
      (*pending)(ElicitResult::accept());
      rig.loop.settle();
      CHECK(rig.server.received().size() == before);
    }
  }
}

TEST_CASE("a retry has a new id, only that round's answers, and the exact state") {
  Rig rig;
  rig.options.handlers.roots = [](const RootsRequest&) { return std::vector<Root>(); };
  const Json roots = {{"method", "roots/list"}};
  const Json rounds =
      Json::array({{{"inputRequests", {{"a", roots}, {"b", roots}}}, {"requestState", " é\n{\"x\":1.0}"}},
                   {{"inputRequests", {{"c", roots}}}},
                   {{"requestState", ""}}});
  rig.server.on("prompts/get", [&](const FakeRequest& get) {
    const Json& round = rounds[rig.count("prompts/get") - 1];
    get.reply(round.is_null() ? Json() : Json(round).set("resultType", "input_required"));
  });
  rig.client().prompts().get("p", {{"k", "v"}});

  const std::vector<Json> sent = rig.server.received("prompts/get");
  REQUIRE(sent.size() == 4);
  const auto added = [&](std::size_t index) {
    CHECK(sent[index]["id"] != sent[index - 1]["id"]);
    CHECK(sent[index]["params"]["arguments"]["k"] == "v");
    return Json(sent[index]["params"]).erase("name").erase("arguments").erase("_meta");
  };
  const Json none = {{"roots", Json::array()}};
  CHECK(added(1) == Json{{"inputResponses", {{"a", none}, {"b", none}}}, {"requestState", rounds[0]["requestState"]}});
  CHECK(added(2) == Json{{"inputResponses", {{"c", none}}}});
  CHECK(added(3) == Json{{"requestState", ""}});
}

TEST_CASE("rounds are capped, and those with only state are paced") {
  Rig rig;
  rig.server.reply("tools/call", {{"resultType", "input_required"}, {"requestState", "again"}});
  CHECK(thrown<LimitError>([&] { return rig.client().tools().call("t"); }).limit() == "input_rounds");
  CHECK(rig.count("tools/call") == 11);
  CHECK(rig.loop.elapsed() > 10s);

  rig.server.reply("tools/call", {{"resultType", "input_required"}});
  CHECK_THROWS_AS(rig.client().tools().call("t"), ProtocolError);
}

TEST_CASE("a modern server's request gets no reply, and an old revision's client serves only what it could declare") {
  Rig modern;
  modern.client();
  modern.server.send_raw(R"({"jsonrpc":"2.0","id":1,"method":"ping"})");
  modern.loop.settle();
  CHECK(modern.count("") == 0);
  CHECK(modern.diagnosed(DiagnosticKind::undeclared_request));

  Rig old(Revision::v2025_03_26);
  old.options.revision = Revision::v2025_03_26;
  old.options.handlers.form = [](const FormRequest&) { return ElicitResult(); };
  CHECK(ask(old, "elicitation/create", form_params())["error"] == -32601);
}

TEST_CASE("an answer names the task that asked, and a root must be a file URI") {
  Rig rig(Revision::v2025_11_25);
  Root root{"file:///a"};
  rig.options.handlers.roots = [&](const RootsRequest&) { return std::vector{root}; };
  const Json meta = {{"io.modelcontextprotocol/related-task", {{"taskId", "7"}}}};
  CHECK(ask(rig, "roots/list", {{"_meta", meta}})["_meta"] == meta);
  root.uri = "/a";
  CHECK(ask(rig, "roots/list", {})["error"] == -32603);
}

TEST_CASE("a handler that has not returned counts against the limit even after its request is cancelled") {
  Rig rig(Revision::v2025_11_25);
  std::vector<std::function<void()>> never_run;
  rig.options.limits.server_requests = 3;
  rig.options.executor = [&](std::function<void()> job) { never_run.push_back(std::move(job)); };
  rig.options.handlers.roots = [](const RootsRequest&) { return std::vector<Root>(); };
  rig.client();
  for (int round = 0; round < 10; ++round) {
    rig.server.send_raw(R"({"jsonrpc":"2.0","id":1,"method":"roots/list"})");
    rig.server.notify("notifications/cancelled", {{"requestId", 1}});
  }
  rig.loop.settle();
  CHECK(never_run.size() == 3);
}

TEST_CASE("requests past the limit are refused") {
  Rig rig(Revision::v2025_11_25);
  std::vector<Reply<std::vector<Root>>> pending;
  rig.options.limits.server_requests = 1;
  rig.options.handlers.roots = [&](const RootsRequest&, const Reply<std::vector<Root>>& reply) {
    pending.push_back(reply);
  };
  auto first = ask_async(rig, "roots/list", {});
  CHECK(ask(rig, "roots/list", {})["error"] == -32603);
  pending.at(0)({});
  CHECK(first.get().structured_content->contains("roots"));
}

}  // namespace
}  // namespace parley::test
