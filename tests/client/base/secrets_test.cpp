#include <filesystem>
#include <random>

#include "tests/support/check.hpp"

namespace parley::test {
namespace {

Secrets knowing(std::initializer_list<std::string_view> values) {
  const Secrets secrets;
  for (const std::string_view value : values) secrets.add(value);
  return secrets;
}

template <class Class>
Class redacted(const Secrets& secrets, const Class& error) {
  return thrown<Class>([&] { std::rethrow_exception(secrets.redact_error(std::make_exception_ptr(error))); });
}

TEST_CASE("a secret is hidden however a server spells it") {
  const Secrets secrets = knowing({"p@ss \"w/rd\"&1"});
  for (const std::string spelling : {"p@ss \"w/rd\"&1", R"(p@ss \"w/rd\"&1)", R"(p@ss \\\"w/rd\\\"&1)",
                                     R"(p@ss \"w\/rd\"&1)", R"(p@ss \"w/rd\"\u00261)", "p%40ss%20%22w%2Frd%22%261",
                                     "p%40ss+%22w%2Frd%22%261", "p@ss &quot;w/rd&quot;&amp;1", "cEBzcyAidy9yZCImMQ=="})
    CHECK(secrets.redact("<" + spelling + ">") == "<[redacted]>");
  for (const std::string user : {"a:", "ab:", "abc:"})
    CHECK_CONTAINS(secrets.redact(encode_base64(user + "p@ss \"w/rd\"&1")), "[redacted]");
}

TEST_CASE("secrets that overlap or hold each other leave nothing behind") {
  const Secrets secrets = knowing({"abcdef", "defghi", "bcde", "xxabcdefyy"});
  CHECK(secrets.redact("1 abcdefghi 2 xxabcdefyy 3 xxabcdefy") == "1 [redacted] 2 [redacted] 3 xx[redacted]y");
}

TEST_CASE("values that would match innocent text are not secrets") {
  const Secrets secrets = knowing({"", "1", "abc", "true", "Password"});
  for (const auto& [name, value] : Headers{{"PATH", "/usr/bin:/bin"},
                                           {"PWD", "/home/nobody"},
                                           {"TOKEN_FILE", "tokens.json"},
                                           {"GOOGLE_APPLICATION_CREDENTIALS", std::filesystem::current_path().string()},
                                           {"MAX_TOKENS", "1000000"},
                                           {"API_URL", "https://example.com:8443/v1?page=20"}})
    secrets.add_setting(name, value);
  CHECK(secrets.empty());
}

TEST_CASE("credentials are found in settings") {
  for (const auto& [name, value] : Headers{{"API_TOKEN", "hunter22"},
                                           {"OPENAI_KEY", "hunter22"},
                                           {"--password", "hunter22"},
                                           {"Authorization", "Bearer hunter22"},
                                           {"Authorization", "Basic " + encode_base64("me:hunter22")},
                                           {"Cookie", "theme=dark; id=hunter22"},
                                           {"--header", "Authorization: Bearer hunter22"},
                                           {"HEADERS", R"({"Authorization": "Bearer hunter22", "A": "b"})"},
                                           {"DATABASE_URL", "postgres://me:hunter%32%32@db/app"},
                                           {"DSN", "Server=db;Password=hunter22;"},
                                           {"-c", "API_KEY=hunter22 ./server"},
                                           {"", "https://example.com/mcp?a=b&api_key=hunter22"}}) {
    const Secrets secrets;
    secrets.add_setting(name, value);
    CHECK(secrets.redact(name + " is hunter22.") == name + " is [redacted].");
  }
}

TEST_CASE("rotating tokens push out older tokens, and never the first secrets") {
  const Secrets secrets = knowing({"configured"});
  const auto token = [](int number) { return std::to_string(number) + std::string(1000, 't'); };
  for (int number = 1000; number < 1200; ++number) secrets.add(token(number));
  CHECK(secrets.redact("configured " + token(1199) + " " + token(1190)) == "[redacted] [redacted] [redacted]");
  CHECK(secrets.redact(token(1100)) == token(1100));
}

TEST_CASE("JSON is redacted in strings, keys and whole numbers, in order") {
  const Json value = Json::parse(R"({"a":1,"hunter22":[0,"x hunter22",{"pin":4711,"id":147110}],"z":null})");
  CHECK(knowing({"hunter22", "4711"}).redact_json(value).dump() ==
        R"({"a":1,"[redacted]":[0,"x [redacted]",{"pin":"[redacted]","id":147110}],"z":null})");
}

TEST_CASE("a stream gives the same text wherever it is split") {
  const Secrets secrets = knowing({"abaab", "aabba", "bbbbb"});
  std::mt19937 random(11);
  for (int round = 0; round < 500; ++round) {
    RedactingStream stream(secrets);
    std::string whole;
    std::string shown;
    for (int pieces = 0; pieces < 12; ++pieces) {
      std::string piece(random() % 4, ' ');
      for (char& letter : piece) letter = "aabbc"[random() % 5];
      whole += piece;
      shown += stream.push(piece);
    }
    CHECK(shown + stream.push("\n") == secrets.redact(whole + "\n"));
  }
  RedactingStream stream(knowing({"hunter22"}));
  CHECK(stream.push("key hunter") == "key ");
  CHECK(stream.finish() == "[redacted]");
}

TEST_CASE("a redacted error keeps its class and its details") {
  const Secrets secrets = knowing({"hunter22-hunter33"});
  const RpcError rpc = redacted(secrets, RpcError(7, "bad hunter22-hunter33", {{"key", "hunter22-hunter33"}}));
  CHECK(rpc.what() == std::string("bad [redacted] (7)"));
  CHECK(rpc.data()["key"] == "[redacted]");
  CHECK(redacted(secrets, LimitError("hunter22-hunter33", "pages", 1)).limit() == "pages");
  const ConnectionError cut = redacted(secrets, ConnectionError("gone", {.stderr_tail = "r22-hunter33 is wrong"}));
  CHECK(cut.facts().stderr_tail == "[redacted] is wrong");
  for (std::size_t padding = 780; padding < 797; ++padding) {
    const UsageError error = redacted(secrets, UsageError(std::string(padding, 'x') + "hunter22-hunter33"));
    CHECK_FALSE(contains(error.to_json().dump(), "hunt"));
  }
}

TEST_CASE("what() is one short line, and the detail stays in fields") {
  const std::string lines = "first\r\n  second\n" + std::string(5000, 'x');
  const ConnectionError page("HTTP 502", {.stderr_tail = lines, .http_body = "<html>" + lines});
  CHECK(page.what() == std::string("HTTP 502"));
  CHECK(ConnectionError("HTTP 403", {.http_body = "no\nentry\n"}).what() == std::string("HTTP 403: no entry"));
  const ValidationError many("bad", std::vector<Violation>(100, {"/a", "is wrong"}));
  CHECK(std::string(many.what()).ends_with("; and 92 more"));
  for (const Json& error : {RpcError(1, lines).to_json(), UsageError(lines).to_json(), TimeoutError(lines).to_json()}) {
    CHECK(error["message"].as_string().starts_with("first second xxx"));
    CHECK(error["message"].as_string().size() < 1000);
    CHECK((error["fullMessage"] == lines || error["serverMessage"] == lines));
  }
}

TEST_CASE("any error can carry a task's id") {
  const auto marked = with_detail(std::make_exception_ptr(ConnectionError("lost", {.exit_code = 3})), "taskId", "t-1");
  const auto error = thrown<ConnectionError>([&] { std::rethrow_exception(marked); });
  CHECK(error.with(Delivery::not_sent).task_id() == "t-1");
  CHECK(error.facts().exit_code == 3);
  CHECK_FALSE(TimeoutError("late").task_id().has_value());
}

}  // namespace
}  // namespace parley::test
