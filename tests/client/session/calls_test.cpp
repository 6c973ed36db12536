#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

TEST_CASE("a silent call times out, and the server is told") {
  IN_BOTH_ERAS(rig) {
    rig.add_held_tool();
    CHECK_CONTAINS(thrown<TimeoutError>([&] { return rig.client().tools().call("held"); }).what(), "idle_timeout");
    CHECK(rig.loop.elapsed() == 60s);
    CHECK(rig.last_params("notifications/cancelled")["requestId"] == rig.held[0].id());
  }
}

TEST_CASE("progress restarts the idle clock but not the total, whether or not anyone listens") {
  IN_BOTH_ERAS(rig) {
    rig.add_held_tool();
    auto call = rig.client().tools().call_async("held");
    for (int step = 1; step <= 11; ++step) {
      rig.loop.advance(50s);
      rig.held[0].progress(step);
    }
    CHECK(!call.ready());
    CHECK_THROWS_AS(call.get(), TimeoutError);
    CHECK(rig.loop.elapsed() == 10min);
  }
}

TEST_CASE("a call's own timeout may be shorter or longer than the idle one") {
  for (const Duration timeout : {Duration(5s), Duration(1h)}) {
    Rig rig;
    rig.add_held_tool();
    CHECK_THROWS_AS(rig.client().tools().call("held", {}, {.timeout = timeout}), TimeoutError);
    CHECK(rig.loop.elapsed() == timeout);
  }
  Rig rig;
  CHECK(rig.client().tools().call("t", {}, {.timeout = Duration::max(), .idle_timeout = Duration::max()}).text() ==
        "done");
}

TEST_CASE("cancel and a stop token end a call, on the wire too") {
  IN_BOTH_ERAS(rig) {
    rig.add_held_tool();
    std::stop_source stop;
    auto first = rig.client().tools().call_async("held");
    auto second = rig.client().tools().call_async("held", {}, {.stop = stop.get_token()});
    rig.loop.settle();
    first.cancel();
    stop.request_stop();
    CHECK_THROWS_AS(first.get(), CancelledError);
    CHECK_THROWS_AS(second.get(), CancelledError);
    CHECK(rig.count("notifications/cancelled") == 2);

    CHECK_THROWS_AS(rig.client().tools().call("held", {}, {.stop = stop.get_token()}), CancelledError);
    CHECK(rig.count("tools/call") == 2);
  }
}

TEST_CASE("a result is taken once, and cancelling a finished call changes nothing") {
  Rig rig;
  auto call = rig.client().tools().call_async("t");
  rig.loop.settle();
  call.cancel();
  CHECK(call.get().text() == "done");
  CHECK_THROWS_AS(call.get(), UsageError);
}

TEST_CASE("closing fails what is in flight, and whatever outlives the client fails clearly") {
  IN_BOTH_ERAS(rig) {
    rig.add_held_tool();
    const Tools tools = rig.client().tools();
    auto call = tools.call_async("held");
    rig.loop.settle();
    rig.client().close();
    CHECK(thrown<ConnectionError>([&] { return call.get(); }).delivery() == Delivery::outcome_unknown);
    const auto later = thrown<ConnectionError>([&] { return tools.call("t"); });
    CHECK(later.delivery() == Delivery::not_sent);
    CHECK_CONTAINS(later.what(), "closed");
    CHECK_THROWS_AS(rig.client().reconnect(), ConnectionError);
    CHECK(!rig.client().connected());
  }
}

TEST_CASE("calls past the limit are refused, and the others go on") {
  Rig rig;
  rig.options.limits.calls = 1;
  rig.add_held_tool();
  auto first = rig.client().tools().call_async("held");
  CHECK(thrown<LimitError>([&] { return rig.client().tools().call("t"); }).limit() == "calls");
  rig.held[0].reply_text("fine");
  CHECK(first.get().text() == "fine");
}

/// Serves `pages` by cursor. Each is a list of names and the next cursor.
void serve_pages(Rig& rig, const Json& pages) {
  rig.server.on("prompts/list", [pages](const FakeRequest& list) {
    const Json& page = pages[list.params()["cursor"].string_or("first")];
    Json prompts = Json::array();
    for (const Json& name : page[0]) prompts.push_back(name.is_null() ? name : Json{{"name", name}});
    list.reply({{"prompts", prompts}, {"nextCursor", page[1]}});
  });
}

std::string listed_names(Rig& rig) {
  std::string names;
  for (const Prompt& prompt : rig.client().prompts().list()) names += prompt.name;
  return names;
}

TEST_CASE("lists follow every cursor, even an empty one, and stop at a loop") {
  using enum DiagnosticKind;
  const std::vector<std::tuple<std::string, std::string, std::optional<DiagnosticKind>>> cases{
      {R"({"first":[["a"],""], "":[[],"2"], "2":[["b"],null]})", "ab", std::nullopt},
      {R"({"first":[["a"],""], "":[["a"],""]})", "a", cursor_loop},
      {R"({"first":[["a"],"1"], "1":[["b"],"2"], "2":[["c"],"1"]})", "abc", cursor_loop},
      {R"({"first":[["a","b"],"1"], "1":[["b","c"],null]})", "abc", duplicate_entry},
      {R"({"first":[["a",null,5,"b"],null]})", "ab", malformed_field}};
  for (const auto& [pages, names, diagnostic] : cases) {
    const std::string shown(pages);
    INFO(shown);
    Rig rig;
    serve_pages(rig, Json::parse(pages));
    CHECK(listed_names(rig) == names);
    CHECK((diagnostic ? rig.diagnosed(*diagnostic) : rig.diagnostics.empty()));
  }
}

TEST_CASE("a list can be read page by page") {
  IN_BOTH_ERAS(rig) {
    serve_pages(rig, Json::parse(R"({"first":[["a"],""], "":[["b"],null]})"));
    const Page<Prompt> first = rig.client().prompts().list_page();
    const Page<Prompt> second = rig.client().prompts().list_page(first.next_cursor);
    CHECK(first.items.at(0).name + second.items.at(0).name == "ab");
    CHECK(!second.next_cursor);
  }
}

TEST_CASE("a list starts again, once, when its cursor has gone stale") {
  Rig rig;
  rig.server.on("prompts/list", [&](const FakeRequest& list) {
    if (list.params().contains("cursor")) return list.fail(-32602, "Invalid cursor");
    const bool first = rig.count("prompts/list") == 1;
    list.reply({{"prompts", Json::array({{{"name", first ? "old" : "new"}}})},
                {"nextCursor", first ? Json("x") : nullptr},
                {"ttlMs", 9000}});
  });
  CHECK(listed_names(rig) == "new");
}

TEST_CASE("an endless list hits a limit") {
  for (const std::string_view limit : {"pages", "list_bytes"}) {
    Rig rig;
    (limit == "pages" ? rig.options.limits.pages : rig.options.limits.list_bytes) = 50;
    rig.server.on("prompts/list", [](const FakeRequest& list) {
      list.reply({{"prompts", Json::array({{{"name", list.id().dump()}}})}, {"nextCursor", "same"}});
    });
    CHECK(thrown<LimitError>([&] { return listed_names(rig); }).limit() == limit);
    CHECK(rig.count("prompts/list") <= 50);
  }
}

TEST_CASE("a null list is empty, and a tool whose schema is only a $ref is kept") {
  Rig rig;
  rig.server.reply("resources/list", {{"resources", nullptr}});
  rig.server.tool({.name = "t", .input_schema = {{"$ref", "#/$defs/in"}}}, [](const FakeRequest&) {});
  CHECK(rig.client().resources().list().empty());
  CHECK(rig.client().tools().list().at(0).input_schema.contains("$ref"));
}

TEST_CASE("the log level goes by request or by _meta, as the era needs") {
  IN_BOTH_ERAS(rig) {
    std::vector<LogMessage> log;
    const Subscription watching = rig.client().logging().watch([&](const LogMessage& entry) { log.push_back(entry); });
    rig.client().logging().set_level(LogLevel::warning);
    rig.client().tools().call("t");
    CHECK((is_modern(revision) ? rig.last_params("tools/call")["_meta"]["io.modelcontextprotocol/logLevel"]
                               : rig.last_params("logging/setLevel")["level"]) == "warning");
    for (const char* level : {"error", "error", "verbose"})
      rig.server.notify("notifications/message", {{"level", level}, {"data", "x"}});
    rig.loop.settle();
    REQUIRE(log.size() == 3);
    CHECK(log[1].level == LogLevel::error);
    CHECK(log[2].extra["level"] == "verbose");
  }
}

struct Sum {
  int a = 0;
  int b = 0;
  void fields(auto& field) {
    field("a", a);
    field("b", b);
  }
};
int total_of(const Sum& sum) { return sum.a + sum.b; }
std::string total_in_words(int total) { return std::to_string(total); }

TEST_CASE("conversions of a call's value follow each other") {
  Rig rig;
  rig.server.tool({.name = "t"}, [](const FakeRequest& call) {
    call.reply({{"structuredContent", {{"a", 1}, {"b", 2}}}});
  });
  CHECK(rig.client().tools().call_async<Sum>("t").as<total_of>().as<total_in_words>().get() == "3");
}

}  // namespace
}  // namespace parley::test
