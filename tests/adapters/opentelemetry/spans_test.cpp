#include <opentelemetry/exporters/memory/in_memory_span_exporter.h>
#include <opentelemetry/sdk/trace/simple_processor_factory.h>
#include <opentelemetry/sdk/trace/tracer_provider.h>

#include "parley/opentelemetry.hpp"
#include "parley/testing/fake_server.hpp"
#include "tests/support/check.hpp"

namespace parley::test {
namespace {

namespace otel = opentelemetry;
using otel::sdk::trace::SpanData;

std::string attribute(const SpanData& span, const std::string& name) {
  return span.GetAttributes().contains(name) ? otel::nostd::get<std::string>(span.GetAttributes().at(name)) : "";
}

template <class Id>
std::string in_hex(const Id& id) {
  std::array<char, 2 * Id::kSize> digits{};
  id.ToLowerBase16(digits);
  return {digits.data(), digits.size()};
}

TEST_CASE("requests become client spans under the caller's span, and the server gets their traceparent") {
  auto exporter = std::make_unique<otel::exporter::memory::InMemorySpanExporter>();
  const auto exported = exporter->GetData();
  otel::sdk::trace::TracerProvider provider(otel::sdk::trace::SimpleSpanProcessorFactory::Create(std::move(exporter)));
  const auto tracer = provider.GetTracer("test");

  testing::FakeServer server({.capabilities = {{"tools", {}}}});
  server.tool({.name = "fine"}, [](const testing::FakeRequest& call) { call.reply_text("ok"); });
  server.tool({.name = "sorry"}, [](const testing::FakeRequest& call) { call.reply({{"isError", true}}); });
  const Client client = connect(server.endpoint(), {.interceptor = opentelemetry_interceptor(tracer)});
  CHECK(exported->GetSpans().at(0)->GetName() == "server/discover");

  const auto turn = tracer->StartSpan("turn");
  std::vector<Call<ToolResult>> calls;
  {
    // All but the first are sent after this scope has ended.
    const otel::trace::Scope active(turn);
    for (const std::string_view tool : {"fine", "sorry", "absent"}) calls.push_back(client.tools().call_async(tool));
  }
  for (const auto& call : calls) REQUIRE(call.wait_for(std::chrono::seconds(30)));

  const auto spans = exported->GetSpans();
  REQUIRE(spans.size() == 3);
  for (const auto& span : spans) {
    CHECK(span->GetSpanKind() == otel::trace::SpanKind::kClient);
    CHECK(span->GetParentSpanId() == turn->GetContext().span_id());
    CHECK(attribute(*span, "mcp.method.name") == "tools/call");
  }
  CHECK(spans[0]->GetName() == "tools/call fine");
  CHECK(attribute(*spans[0], "gen_ai.tool.name") == "fine");
  CHECK(attribute(*spans[0], "error.type").empty());
  CHECK(attribute(*spans[1], "error.type") == "tool_error");
  CHECK(attribute(*spans[2], "rpc.response.status_code") == "-32602");
  CHECK(spans[2]->GetStatus() == otel::trace::StatusCode::kError);
  CHECK(server.received("tools/call")[0]["params"]["_meta"]["traceparent"].as_string().starts_with(
      "00-" + in_hex(spans[0]->GetTraceId()) + "-" + in_hex(spans[0]->GetSpanId())));

  client.tools().call("fine", {},
                      {.meta = {{"traceparent", "00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01"}}});
  CHECK(in_hex(exported->GetSpans().at(0)->GetParentSpanId()) == "00f067aa0ba902b7");

  auto outside_any_span = client.tools().call_async("fine");
  auto held_back = client.tools().call_async("fine");
  const otel::trace::Scope active(turn);
  held_back.get();
  CHECK(!exported->GetSpans().at(1)->GetParentSpanId().IsValid());
}

}  // namespace
}  // namespace parley::test
