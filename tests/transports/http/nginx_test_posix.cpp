// A real nginx, with TLS from a private CA and HTTP/2, in front of two stateless servers.
#include <set>
#include <thread>

#include "client/base/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/transports/http/mock_http.hpp"

namespace parley::test {
namespace {

constexpr const char* make_certificates = R"sh(
  cd "$0" && exec >openssl.log 2>&1
  new() { name=$1; shift; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
    -subj "/CN=$name" -keyout "$name.key" -out "$name.pem" "$@"; }
  new ca && new other-ca &&
  new server -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1 &&
  new client -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE)sh";

constexpr const char* nginx_front = R"(daemon off; master_process off; pid nginx.pid; error_log error.log;
  events { worker_connections 1024; }
  http {
    access_log off; client_max_body_size 0;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    server {
      ssl_certificate server.pem; ssl_certificate_key server.key;
      ssl_client_certificate ca.pem; ssl_verify_client optional;
      location /closing { proxy_pass http://pool/mcp; keepalive_timeout 0; }
      location / {
        proxy_pass http://pool; proxy_http_version 1.1; proxy_buffering off;
        proxy_set_header Connection "";
        proxy_set_header X-Front "$server_protocol $ssl_client_verify";
        proxy_set_header X-Connection $connection;
      }
)";

class Nginx {
 public:
  Nginx(const MockHttp& first, const MockHttp& second) : port_(MockHttp(Era::modern).port()) {
    REQUIRE(Process({"sh", "-c", make_certificates, folder_.path()}).succeeds());
    const auto address = [](std::uint16_t port) { return "127.0.0.1:" + std::to_string(port); };
    write_file(
        folder_ / "nginx.conf",
        internal::concat(nginx_front, "listen ", address(port_), " ssl http2; } upstream pool { keepalive 16; server ",
                         address(first.port()), "; server ", address(second.port()), "; } }"));
    const char* const program = std::filesystem::exists("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx";
    process_.emplace(std::vector<std::string>{program, "-p", folder_.path(), "-e", "error.log", "-c", "nginx.conf"});
    // It gives no sign of being ready.
    for (int tries = 0; !LoopbackClient(port_).connected(); ++tries) {
      if (tries == 2000) throw std::runtime_error("nginx did not start: " + read_file(folder_ / "error.log"));
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  [[nodiscard]] std::string url(const char* host = "127.0.0.1") const {
    return internal::concat("https://", host, ":", std::to_string(port_), "/mcp");
  }
  [[nodiscard]] std::string file(std::string_view name) const { return folder_ / name; }

 private:
  TempFolder folder_;
  std::uint16_t port_;
  std::optional<Process> process_;
};

TEST_CASE("behind nginx, a server that stops under load costs only its own calls, and no tool runs twice") {
  Events<bool> runs;
  MockHttp doomed(Era::modern, [&](Visit& visit) {
    if (visit.what() != "tools/call") return;
    runs.add(true);
    if (runs.size() > 100) visit.hang();
  });
  const MockHttp survivor(Era::modern);
  const Nginx nginx(doomed, survivor);
  const auto client =
      connect(dial(nginx.url(), {.tls = {.ca_file = nginx.file("ca.pem")}, .max_requests = 64, .http2 = true}));

  std::vector<Call<ToolResult>> calls;
  while (calls.size() < 800)
    calls.push_back(client.tools().call_async("echo", {{"text", std::to_string(calls.size())}}));
  runs.wait(120);
  doomed.stop();
  std::size_t failures = 0;
  for (std::size_t at = 0; at < calls.size(); ++at) {
    try {
      CHECK(calls[at].get().text() == std::to_string(at));
    } catch (const ConnectionError& error) {
      ++failures;
      CHECK(error.facts().http_status == 502);
      CHECK(error.delivery() == Delivery::outcome_unknown);
    }
  }
  CHECK((failures >= 20 && failures <= 128));
  CHECK(client.tools().call("echo").text() == "ok");

  std::set<std::string> ran;
  std::set<std::string> fronts;
  for (const MockHttp* server : {&std::as_const(doomed), &survivor}) {
    for (const HttpCall& call : server->calls("tools/call")) {
      CHECK(ran.insert(call.message["params"]["arguments"].dump()).second);
      fronts.insert(call.header("x-front") + " on connection " + call.header("x-connection"));
    }
  }
  REQUIRE(fronts.size() == 1);
  CHECK(fronts.begin()->starts_with("HTTP/2.0 NONE"));
}

TEST_CASE("when nginx retires a connection, after 1000 requests, calls move to the next") {
  for (const bool http2 : {true, false}) {
    const MockHttp server(Era::modern);
    const Nginx nginx(server, server);
    const std::size_t width = 16;
    const auto client =
        connect(dial(nginx.url(), {.tls = {.ca_file = nginx.file("ca.pem")}, .max_requests = width, .http2 = http2}));
    std::vector<Call<ToolResult>> calls;
    while (calls.size() < 1100) calls.push_back(client.tools().call_async("echo"));
    std::size_t failures = 0;
    for (auto& call : calls) {
      try {
        call.get();
      } catch (const ConnectionError&) {
        ++failures;
      }
    }
    // libcurl does not tell a refused HTTP/2 stream from a lost connection, so those calls cannot be sent again.
    CHECK(failures <= (http2 ? width : 0));
    CHECK(server.calls("tools/call").size() == calls.size() - failures);
    CHECK(server.calls().at(0).header("x-front").starts_with(http2 ? "HTTP/2" : "HTTP/1.1"));
    const std::string text(3'000'000, 'x');
    CHECK((client.tools().call("echo", {{"text", text}}).text() == text));
  }
}

TEST_CASE("a wrong certificate is refused, and a client's own is presented") {
  const MockHttp server(Era::modern);
  const Nginx nginx(server, server);
  const TlsOptions trusting{.ca_file = nginx.file("ca.pem")};
  // Its connection stays open, and must not be lent to the clients below.
  const auto first = connect(dial(nginx.url(), {.tls = trusting}));
  for (const Endpoint& endpoint :
       {dial(nginx.url()), dial(nginx.url(), {.tls = {.ca_file = nginx.file("other-ca.pem")}}),
        dial(nginx.url("localhost"), {.tls = trusting})}) {
    const auto error = thrown<ConnectionError>([&] { return connect(endpoint); });
    CHECK_CONTAINS(error.what(), "certificate");
    CHECK(error.delivery() == Delivery::not_sent);
  }
  REQUIRE(server.calls().size() == 1);

  connect(dial(nginx.url(), {.tls = {nginx.file("ca.pem"), nginx.file("client.pem"), nginx.file("client.key")}}));
  CHECK(server.calls().at(1).header("x-front") == "HTTP/1.1 SUCCESS");
}

TEST_CASE("a static client closes its session at exit or unload, though that takes a handshake, and a fork dials") {
  const MockHttp server(Era::legacy);
  const Nginx nginx(server, server);
  const std::string url = nginx.url().substr(0, nginx.url().rfind('/')) + "/closing";
  const std::string trust = "SSL_CERT_FILE=" + nginx.file("ca.pem");
  CHECK(Process({"env", trust, program_path("test-https-host"), url}).succeeds());
  CHECK(server.calls("DELETE").size() == 1);
#ifdef __linux__
  CHECK(Process({"env", trust, program_path("test-stress-plugin-host"), program_path("test-https-plugin.so"), url})
            .succeeds());
  CHECK(server.calls("DELETE").size() == 6);
#endif
}

}  // namespace
}  // namespace parley::test
