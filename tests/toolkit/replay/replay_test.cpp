#include "parley/recording.hpp"
#include "parley/testing/fake_server.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {
namespace {

using testing::FakeRequest;
using testing::FakeServer;

FakeServer recordable_server(Revision revision) {
  FakeServer server({.revision = revision, .capabilities = loose("{'tools':{},'resources':{'subscribe':true}}")});
  server.tool({.name = "echo"}, [](const FakeRequest& call) { call.reply_text(call.arguments().dump()); });
  server.tool({.name = "count"}, [count = std::make_shared<int>()](const FakeRequest& call) {
    call.progress(1, 2);
    call.reply_text(std::to_string(++*count));
  });
  server.tool({.name = "ask"}, [](const FakeRequest& call) {
    call.ask("elicitation/create", loose("{'message':'?','requestedSchema':{'type':'object','properties':{}}}"),
             [](const FakeRequest& resumed, const Json& answer) { resumed.reply_text(answer["action"].as_string()); });
  });
  server.tool({.name = "noisy"}, [](const FakeRequest& call) {
    call.send_raw(R"(Ready{"jsonrpc":"2.0","result":{"content":[]},"id":)" + call.id().dump() + "}");
  });
  return server.tool({.name = "die"}, [](const FakeRequest& call) { call.crash(3); });
}

/// Records a session, and returns its replay by way of the text.
Endpoint replay_of(const FakeServer& server, const std::function<void(const Client&)>& session,
                   const ClientOptions& options = {}) {
  const Recording recording;
  session(connect(record(server.endpoint(), recording), options));
  return replay(Recording::parse(recording.dump()));
}

constexpr std::array both_eras{latest_legacy_revision, latest_revision};

}  // namespace

TEST_CASE("what the transport itself reported is replayed too") {
  const FakeServer server = recordable_server(latest_legacy_revision);
  std::shared_ptr<Receiver> tap;
  const Endpoint exposed{.name = "exposed", .open = [&](std::shared_ptr<Receiver> receiver, const Limits& limits) {
                           return server.endpoint().open(tap = std::move(receiver), limits);
                         }};
  FakeServer(server).tool({.name = "flaky"}, [&](const FakeRequest& call) {
    const RequestId id = call.id().as_int();
    const Json& fault = call.arguments()["fault"];
    tap->diagnostic({DiagnosticKind::transport, "a hiccup"});
    tap->failed(id, fault == "gateway" ? std::make_exception_ptr(ConnectionError("bad gateway", {.http_status = 502}))
                                       : std::make_exception_ptr(AuthorizationError("no entry")));
  });
  const auto session = [](const Endpoint& endpoint) {
    Events<Diagnostic> heard;
    const Client client = connect(endpoint, {.on_diagnostic = heard.sink()});
    const auto call = [&](const char* fault) {
      return [&client, fault] { client.tools().call("flaky", {{"fault", fault}}); };
    };
    CHECK(thrown<ConnectionError>(call("gateway")).facts().http_status == 502);
    CHECK_CONTAINS(thrown<AuthorizationError>(call("login")).what(), "no entry");
    CHECK(heard.wait(2).message == "a hiccup");
  };
  const Recording recording;
  session(record(exposed, recording));
  session(replay(Recording::parse(recording.dump())));
}

TEST_CASE("a replay ignores ids, order and volatile _meta, and gives equal requests their answers in turn") {
  for (const Revision revision : both_eras) {
    const Endpoint endpoint = replay_of(recordable_server(revision), [](const Client& client) {
      client.tools().list();
      client.tools().call("echo", {{"a", 1}, {"b", 2}}, {.meta = {{"traceparent", "one"}}});
      for (int turn = 0; turn < 2; ++turn)
        client.tools().call("count", {}, {.on_progress = [](const Progress& /*any*/) {}});
    });
    const Client client = connect(endpoint, {.client_info = {.name = "other", .version = "2"}});
    CHECK(client.revision() == revision);
    Events<Progress> progress;
    CHECK(client.tools().call("count", {}, {.on_progress = progress.sink()}).text() == "1");
    CHECK(progress.size() == 1);
    CHECK(client.tools().call("count").text() == "2");
    CHECK(client.tools().call("echo", {{"b", 2}, {"a", 1}}, {.meta = {{"traceparent", "two"}}}).text() ==
          R"({"a":1,"b":2})");
    for (int turn = 0; turn < 2; ++turn) CHECK(client.tools().list({.bypass_cache = true}).size() == 5);
    CHECK_CONTAINS(thrown<UsageError>([&] { return client.tools().call("count"); }).what(), "no further request");
    CHECK(connect(endpoint).tools().call("count").text() == "1");
  }
}

TEST_CASE("a miss shows the nearest recorded request") {
  const Client client = connect(replay_of(recordable_server(latest_revision), [](const Client& recorded) {
    recorded.tools().call("echo", {{"city", "Oslo"}, {"days", 1}});
    recorded.tools().call("echo", {{"city", "Rome"}, {"days", 2}});
    recorded.tools().call("count", {{"city", "Rome"}, {"days", 3}});
  }));
  const auto miss = thrown<UsageError>([&] { return client.tools().call("echo", {{"city", "Rome"}, {"days", 3}}); });
  CHECK(miss.to_json()["nearest"]["params"]["arguments"] == loose("{'city':'Rome','days':2}"));
  CHECK_CONTAINS(miss.what(), R"({"city":"Rome","days":2})");
  thrown<UsageError>([&] {
    return client.tools().call("echo", {{"city", "Oslo"}, {"days", 1}}, {.meta = {{"tenant", "b"}}});
  });
}

TEST_CASE("a replay asks the server's questions again, and another answer is a miss") {
  const auto answering = [](const ElicitResult& answer) {
    return ClientOptions{.handlers = {.form = [answer](const FormRequest& /*request*/) { return answer; }}};
  };
  for (const Revision revision : both_eras) {
    const Endpoint endpoint = replay_of(
        recordable_server(revision), [](const Client& client) { client.tools().call("ask"); },
        answering(ElicitResult::decline()));
    CHECK(connect(endpoint, answering(ElicitResult::decline())).tools().call("ask").text() == "decline");
    thrown<UsageError>([&] { return connect(endpoint, answering(ElicitResult::cancel())).tools().call("ask"); });
  }
}

TEST_CASE("a replay delivers notifications after what caused them, and repeats noise and crashes") {
  for (const Revision revision : both_eras) {
    const FakeServer server = recordable_server(revision);
    const auto session = [&](const Client& client, bool live) {
      Events<ResourceUpdate> updates;
      if (live) client.ping();  // So that the ids differ.
      const Subscription watch = client.resources().subscribe("note://a", updates.sink());
      client.tools().call("noisy");
      if (live) server.notify("notifications/resources/updated", {{"uri", "note://a"}});
      CHECK(updates.wait().uri == "note://a");
      CHECK(thrown<ConnectionError>([&] { return client.tools().call("die"); }).facts().exit_code == 3);
    };
    Events<Diagnostic> diagnostics;
    session(connect(replay_of(server, [&](const Client& client) { session(client, true); }),
                    {.on_diagnostic = diagnostics.sink()}),
            false);
    CHECK_CONTAINS(diagnostics.wait().message, "Ready");
  }
}

TEST_CASE("a session that was pinned to a legacy revision replays for a client that negotiates") {
  const Endpoint endpoint = replay_of(recordable_server(latest_legacy_revision), [](const Client& /*client*/) {},
                                      {.revision = latest_legacy_revision});
  CHECK(connect(endpoint).revision() == latest_legacy_revision);
}

TEST_CASE("credentials stay out of a recording, and requests that hold them still match") {
  const auto arguments = [](const std::string& mark) {
    return Json{{"API_KEY", "hush-1-" + mark},
                {"note", "use Bearer hush-2-0123456789" + mark + " here"},
                {"dsn", "db://hush\"3@host"},
                {"pageToken", "page-two"}};
  };
  const Recording recording;
  const Client live =
      connect(record(recordable_server(latest_revision).endpoint(), recording, {.secrets = {"hush\"3"}}));
  CHECK_CONTAINS(live.tools().call("echo", arguments("a")).text(), "hush-1-a");
  CHECK(!contains(recording.dump(), "hush"));
  CHECK_CONTAINS(recording.dump(), "page-two");
  CHECK_CONTAINS(connect(replay(recording)).tools().call("echo", arguments("b")).text(), "use [redacted] here");
}

TEST_CASE("a recording hides the endpoint's secrets, and credentials in JSON text") {
  const Endpoint endpoint = recordable_server(latest_revision).endpoint();
  const Recording recording;
  const Client live = connect(record(endpoint, recording));
  endpoint.secrets.add("hush-added-later");
  live.tools().call("echo", {{"a", "hush-added-later"}, {"b", R"({"password": "hush-in-text"})"}});
  CHECK_CONTAINS(recording.dump(), "[redacted]");
  CHECK(!contains(recording.dump(), "hush"));
  CHECK_THROWS_AS(record(endpoint, recording, {.secrets = {"a"}}), UsageError);
}

TEST_CASE("a replay can ignore named arguments") {
  const Recording recording;
  connect(record(recordable_server(latest_revision).endpoint(), recording))
      .tools()
      .call("echo", loose("{'id':1,'at':1,'log':[{'at':1}]}"));
  const Json later = loose("{'id':1,'at':2,'log':[{'at':2}]}");
  CHECK_THROWS_AS(connect(replay(recording)).tools().call("echo", later), UsageError);
  const Client client = connect(replay(recording, {.ignored_arguments = {"at"}}));
  CHECK_THROWS_AS(client.tools().call("echo", Json(later).set("id", 2)), UsageError);
  CHECK_CONTAINS(client.tools().call("echo", later).text(), R"("at":1)");
}

TEST_CASE("a reply that was too large fails the same call on replay") {
  FakeServer server = recordable_server(latest_revision);
  std::shared_ptr<Receiver> tap;
  const Endpoint exposed{.name = "exposed", .open = [&](std::shared_ptr<Receiver> receiver, const Limits& limits) {
                           return server.endpoint().open(tap = std::move(receiver), limits);
                         }};
  server.tool({.name = "huge"}, [&](const FakeRequest& call) {
    const std::string head = R"({"jsonrpc":"2.0","id":)" + call.id().dump() + R"(,"result":{"hush)";
    tap->oversized(head, "", Excess::limit);
    tap->oversized(head, "}}", Excess::limit);
  });
  const Recording recording;
  CHECK_THROWS_AS(connect(record(exposed, recording)).tools().call("huge"), LimitError);
  CHECK(!contains(recording.dump(), "hush"));
  const Client client = connect(replay(Recording::parse(recording.dump())));
  client.ping();  // So that the call has another id.
  CHECK_THROWS_AS(client.tools().call("huge"), LimitError);
}

TEST_CASE("the text between two secrets must match on replay") {
  const Recording recording;
  connect(record(recordable_server(latest_revision).endpoint(), recording, {.secrets = {"hush"}}))
      .tools()
      .call("echo", {{"line", "as hush, read, as hush."}});
  const Client client = connect(replay(recording));
  thrown<UsageError>([&] { return client.tools().call("echo", {{"line", "as one, delete, as two."}}); });
  CHECK_CONTAINS(client.tools().call("echo", {{"line", "as one, read, as two."}}).text(), "read");
}

TEST_CASE("a recording is read as people save it, and a bad one is refused with its line") {
  const std::string header = R"({"parleyRecording":1,"http":false})";
  const std::string line = R"({"connection":1,"text":"hi"})";
  CHECK(Recording::parse("\xEF\xBB\xBF" + header + "\r\n\r\n  // A note.\r\n" + line).dump() ==
        header + '\n' + line + '\n');
  const std::vector<std::pair<std::string, const char*>> rows = {
      {"", "it is empty"},
      {line, "not a recording"},
      {R"({"parleyRecording":2})", "format 2"},
      {header + "\n\n{\"connection\":", "line 3"},
      {header + "\n{\"sent\":{}}", "line 2: it needs a \"connection\""},
      {header + "\n{\"connection\":1}", "one of these"},
      {header + "\n{\"connection\":1,\"sent\":7}", "must be an object"},
      {header + "\n{\"connection\":1,\"text\":\"a\",\"text\":\"b\"}", "line 2"},
      {header, "no connection"},
  };
  for (const auto& row : rows)
    CHECK_CONTAINS(thrown<UsageError>([&] { return replay(Recording::parse(row.first)); }).what(), row.second);
}

}  // namespace parley::test
