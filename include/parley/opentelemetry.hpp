#pragma once

#include <opentelemetry/context/propagation/text_map_propagator.h>
#include <opentelemetry/context/runtime_context.h>
#include <opentelemetry/trace/context.h>
#include <opentelemetry/trace/propagation/http_trace_context.h>
#include <opentelemetry/trace/provider.h>

#include <string>

#include "parley/options.hpp"

// Opt-in: a client span for each request, on the application's own opentelemetry-cpp.
// https://github.com/open-telemetry/semantic-conventions-genai/blob/main/docs/gen-ai/mcp.md
namespace parley {
namespace detail {

namespace otel = ::opentelemetry;

/// Trace context travels in a request's `_meta`.
class MetaCarrier final : public otel::context::propagation::TextMapCarrier {
 public:
  explicit MetaCarrier(Json& meta) noexcept : meta_(meta) {}

  [[nodiscard]] otel::nostd::string_view Get(otel::nostd::string_view key) const noexcept override {
    const std::string_view value = meta_[std::string_view(key.data(), key.size())].string_or("");
    return {value.data(), value.size()};
  }
  void Set(otel::nostd::string_view key, otel::nostd::string_view value) noexcept override {
    meta_.set(std::string_view(key.data(), key.size()), std::string_view(value.data(), value.size()));
  }

 private:
  Json& meta_;
};

inline auto start_span(otel::trace::Tracer& tracer, const InterceptedRequest& request,
                       const otel::context::Context& parent) {
  const std::string method(request.method);
  const std::string target(request.params["name"].string_or(""));
  const bool calls_tool = method == "tools/call";
  const bool gets_prompt = method == "prompts/get";

  otel::trace::StartSpanOptions options;
  options.kind = otel::trace::SpanKind::kClient;
  // With no parent, the span would take whichever is active on the thread that happens to drive the connection.
  options.parent = otel::context::Context(parent).SetValue(otel::trace::kIsRootSpanKey, true);
  auto span = tracer.StartSpan(calls_tool || gets_prompt ? method + " " + target : method, options);
  span->SetAttribute("mcp.method.name", method);
  span->SetAttribute("mcp.protocol.version", std::string(to_string(request.revision)));
  span->SetAttribute("network.transport", request.endpoint.http ? "tcp" : "pipe");
  if (request.endpoint.http) span->SetAttribute("network.protocol.name", "http");
  if (calls_tool) span->SetAttribute("gen_ai.operation.name", "execute_tool");
  if (calls_tool) span->SetAttribute("gen_ai.tool.name", target);
  if (gets_prompt) span->SetAttribute("gen_ai.prompt.name", target);
  if (const Json& uri = request.params["uri"]; uri.is_string())
    span->SetAttribute("mcp.resource.uri", request.endpoint.secrets.redact(uri.as_string()));
  return span;
}

inline void end_span(otel::trace::Span& span, const RequestOutcome& outcome) {
  const auto fail = [&](const std::string& type, const std::string& description) {
    span.SetAttribute("error.type", type);
    span.SetStatus(otel::trace::StatusCode::kError, description);
  };
  span.SetAttribute("jsonrpc.request.id", std::to_string(outcome.id));
  try {
    if (outcome.error) std::rethrow_exception(outcome.error);
    if (outcome.result["isError"] == true) fail("tool_error", "");
  } catch (const RpcError& error) {
    span.SetAttribute("rpc.response.status_code", std::to_string(error.code()));
    fail(std::to_string(error.code()), error.message());
  } catch (const Error& error) {
    fail(std::string(to_string(error.kind())), error.what());
  } catch (const std::exception& error) {
    fail("_OTHER", error.what());
  }
  span.End();
}

}  // namespace detail

/// For `ClientOptions::interceptor`. Each span's parent is the `traceparent` in its call's `meta`, or else the span
/// that was active where the call started, and the server gets the new span's `traceparent`. Arguments and results are
/// never recorded. It keeps the tracer alive, and any number of clients may share it.
inline Interceptor opentelemetry_interceptor(
    ::opentelemetry::nostd::shared_ptr<::opentelemetry::trace::Tracer> tracer =
        ::opentelemetry::trace::Provider::GetTracerProvider()->GetTracer("parley", std::string(version))) {
  using detail::otel::context::Context;
  const auto on_request = [tracer](InterceptedRequest& request) {
    detail::MetaCarrier carrier(request.meta);
    detail::otel::trace::propagation::HttpTraceContext propagator;
    Context active = request.context ? *static_cast<const Context*>(request.context.get()) : Context();
    Context parent = propagator.Extract(carrier, active);
    const auto span = detail::start_span(*tracer, request, parent);
    propagator.Inject(carrier, detail::otel::trace::SetSpan(parent, span));
    return [span](const RequestOutcome& outcome) { detail::end_span(*span, outcome); };
  };
  return {.on_request = on_request,
          .capture = [] { return std::make_shared<Context>(detail::otel::context::RuntimeContext::GetCurrent()); }};
}

}  // namespace parley
