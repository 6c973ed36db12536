// The pure parts of HTTP and OAuth. Nothing here touches the network.
#include <random>

#include "tests/support/check.hpp"

#include "transports/http/challenge.hpp"
#include "transports/http/sse.hpp"
#include "transports/http/zone.hpp"
#include "transports/oauth/form.hpp"
#include "transports/oauth/token_endpoint.hpp"

namespace parley::internal {
namespace {

using std::chrono::milliseconds;

std::vector<SseEvent> events_in(std::string_view text, std::size_t piece, std::size_t limit = 1000) {
  SseParser parser(limit);
  std::vector<SseEvent> events;
  for (std::size_t at = 0; at < text.size(); at += piece) parser.feed(text.substr(at, piece), events);
  return events;
}

TEST_CASE("an event stream reads the same in pieces of any size") {
  const std::vector<std::pair<std::string, std::vector<SseEvent>>> cases{
      {"data: a\n\n", {{"", "a"}}},
      {"data:a\r\n\r\ndata:  b\r\rdata: c\n\r\n", {{"", "a"}, {"", " b"}, {"", "c"}}},
      {"\xEF\xBB\xBF"
       "data: a\n\n",
       {{"", "a"}}},
      {": comment\n\n:\r\ndata: a\n: more\ndata\ndata: b:c\n\n", {{"", "a\n\nb:c"}}},
      {"id: 1\ndata:\n\nevent: ping\n\ndata: \n\ndata: a\n\n", {{"", "a"}}},
      {"event: ping\ndata: p\n\ndata: a\nevent: message\n\n", {{"ping", "p"}, {"", "a"}}},
      {"a-very-long-unknown-field: x\nData: no\ndata: a\n\ndata: unfinished\n", {{"", "a"}}},
  };
  for (const auto& [text, expected] : cases) {
    const std::string shown = text;
    CAPTURE(shown);
    for (std::size_t piece = 1; piece <= text.size(); ++piece) CHECK(events_in(text, piece) == expected);
  }
}

TEST_CASE("random bytes give the same events whole as one by one") {
  const std::array<std::string_view, 10> parts{"data", "event", "id", ":", " ", "\n", "\n", "\r", "\r\n", "x"};
  std::minstd_rand random(4);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (int count = 0; count < 60; ++count) text += parts[random() % parts.size()];
    CHECK(events_in(text, 1) == events_in(text, text.size()));
  }
}

TEST_CASE("a stream's position moves only with a whole event") {
  SseParser parser(100);
  std::vector<SseEvent> events;
  parser.feed("id: 1\nretry: 250\n\nretry: soon\nretry: -1\nid: 2\ndata: x\n", events);
  CHECK(parser.position().last_id == "1");
  CHECK(parser.position().retry == milliseconds(250));
  parser.feed(std::string("\nid: a\0b\n\n", 10), events);
  CHECK(parser.position().last_id == "2");
}

TEST_CASE("an oversized event is reported at once and at its end, and the next one is read") {
  const auto events = events_in("data: <" + std::string(50'000, 'x') + ">\n\ndata: a\n\n", 777, 10'000);
  REQUIRE(events.size() == 3);
  CHECK((events[0].oversized && events[0].data.starts_with("<x") && events[0].tail.empty()));
  CHECK((events[1].oversized && events[1].data.size() + events[1].tail.size() < 10'000 &&
         events[1].tail.ends_with("x>")));
  CHECK(events[2].data == "a");
}

TEST_CASE("challenges") {
  const std::vector<std::pair<std::string, Challenge>> cases{
      {"", {}},
      {"bearer", {.bearer = true}},
      {R"(Bearer ERROR = "a", error_description="say \"b\", scope=c", scope="x y")",
       {.bearer = true, .error = "a", .description = R"(say "b", scope=c)", .scope = "x y"}},
      {R"(Basic realm="Bearer", scope="no", Negotiate abc==, Bearer scope=a:b, resource_metadata=https://a.example/m)",
       {.bearer = true, .scope = "a:b", .resource_metadata = "https://a.example/m"}},
      {R"(DPoP algs="ES256", error="use_dpop_nonce)", {.dpop = true, .error = "use_dpop_nonce"}},
      {R"(=,"\)", {}},
  };
  for (const auto& [header, expected] : cases) CHECK(parse_challenge(header) == expected);
}

TEST_CASE("zones of addresses") {
  for (const char* address : {"127.0.0.1", "127.9.9.9", "0.0.0.0", "169.254.1.1", "::1", "::", "::ffff:127.0.0.1",
                              "::ffff:7f00:1", "fe80::1%eth0", "64:ff9b::7f00:1", "2002:7f00:1::"})
    CHECK_MESSAGE(zone_of(address) == Zone::this_machine, std::string(address));
  for (const char* address : {"10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1", "100.64.0.1", "fd00::1",
                              "::ffff:10.0.0.1", "224.0.0.1"})
    CHECK_MESSAGE(zone_of(address) == Zone::private_network, std::string(address));
  for (const char* address : {"203.0.113.7", "172.32.0.1", "172.15.255.255", "2001:db8::1", "64:ff9b::cb00:7107"})
    CHECK_MESSAGE(zone_of(address) == Zone::internet, std::string(address));
  CHECK(!zone_of("example.com"));
}

TEST_CASE("URLs") {
  const Url url = *Url::parse("HTTPS://user:secret@Example.COM:443/a/../mcp?key=secret#part");
  CHECK(url.name() == "https://example.com/mcp");
  CHECK(url.port == 443);
  CHECK(Url::parse("/x?y", &url)->name() == "https://example.com/x");
  for (const char* text :
       {"http://localhost", "http://a.LOCALHOST:1", "http://[::1]:2", "http://127.1", "http://0x7f000001"})
    CHECK_MESSAGE(Url::parse(text)->loopback(), std::string(text));
  for (const char* text : {"http://localhost.example", "http://127.0.0.1.example", "http://localhost@a.example"})
    CHECK_MESSAGE(!Url::parse(text)->loopback(), std::string(text));
  for (const char* text : {"", "example.com", "file:///etc", "javascript:x", "http://", "http://a b", "http://a/\r\nb"})
    CHECK_MESSAGE(!Url::parse(text), std::string(text));
}

TEST_CASE("forms") {
  const Form form{{"a b", "x&y=z+\xC3\xA9%"}, {"empty", ""}};
  CHECK(encode_form(form) == "a%20b=x%26y%3Dz%2B%C3%A9%25");
  CHECK(query_fields("/p?" + encode_form(form)).at("a b") == form.at("a b"));
  CHECK(query_fields("/p?a=1+2&a=3&b#c=4") == Form{{"a", "1 2"}, {"b", ""}});
}

TEST_CASE("resource metadata must be about the server, or a path above it") {
  const auto read = [](const char* resource) {
    return read_resource_metadata(
        {{"resource", resource}, {"authorization_servers", Json::array({"https://as.example"})}},
        *Url::parse("https://a.example/team/mcp"));
  };
  for (const char* resource : {"https://a.example", "https://A.example:443/team/", "https://a.example/team/mcp/"})
    CHECK(read(resource)->resource == resource);
  for (const char* resource : {"https://b.example/team/mcp", "http://a.example", "https://a.example/te", "urn:x"})
    CHECK_THROWS_AS(read(resource), AuthorizationError);
}

TEST_CASE("what a browser comes back with is checked before it is believed") {
  const IssuerMetadata issuer{.issuer = "https://as.example", .names_itself = true};
  const auto error_of = [&](const char* url) -> std::string {
    return test::thrown<AuthorizationError>([&] { return read_authorization_code(url, "s", issuer); }).what();
  };
  CHECK(read_authorization_code("/?code=c&state=s&iss=https%3A%2F%2Fas.example", "s", issuer) == "c");
  CHECK_CONTAINS(error_of("/?code=c&state=t&iss=https://as.example"), "state");
  CHECK_CONTAINS(error_of("/?code=c&state=s"), "iss");
  CHECK_CONTAINS(error_of("/?error=access_denied&state=s&iss=https://as.example"), "access_denied");
  CHECK(!test::contains(error_of("/?error=call_me&state=s&iss=https://as.example/"), "call_me"));
}

TEST_CASE("token responses") {
  Credentials credentials{.refresh_token = "old", .scope = "read"};
  take_tokens({{"access_token", "a"}, {"expires_in", "3600"}, {"refresh_token", nullptr}}, 1000, credentials);
  CHECK(credentials == Credentials{.access_token = "a", .refresh_token = "old", .scope = "read", .renew_at = 4540});
  take_tokens({{"access_token", "b"}, {"expires_in", 10.0}}, 1000, credentials);
  CHECK(credentials.renew_at == 1005);
  take_tokens({{"access_token", "c"}, {"expires_in", 9'000'000'000'000'000'000}}, 1000, credentials);
  CHECK(!credentials.renew_at);
}

TEST_CASE("the PKCE challenge of RFC 7636's example") {
  CHECK(digest_text("dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk") == "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM");
}

}  // namespace
}  // namespace parley::internal
