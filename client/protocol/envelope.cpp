#include "client/protocol/envelope.hpp"

#include <charconv>
#include <cmath>

#include "client/base/utf8.hpp"

namespace parley::internal {
namespace {

bool is_utf8(std::string_view text) { return valid_utf8_length(text) == text.size(); }

std::optional<Violation> first_unwritable(const Json& json, const std::string& pointer) {
  if (json.is_number() && !std::isfinite(json.as_double())) return Violation{pointer, "is not a finite number"};
  if (!is_utf8(json.string_or(""))) return Violation{pointer, "is not valid UTF-8"};
  for (std::size_t index = 0; json.is_array() && index < json.size(); ++index)
    if (auto found = first_unwritable(json[index], pointer_to(pointer, std::to_string(index)))) return found;
  for (const auto& [key, value] : json.members()) {
    if (!is_utf8(key)) return Violation{pointer, "has a key that is not valid UTF-8"};
    if (auto found = first_unwritable(value, pointer_to(pointer, key))) return found;
  }
  return std::nullopt;
}

[[noreturn]] void refuse_to_write(const Json& value) {
  const Violation in_the_name{"", "has a method name that is not valid UTF-8"};
  throw ValidationError("the message cannot be written as JSON", {first_unwritable(value, "").value_or(in_the_name)});
}

}  // namespace

RequestMeta::RequestMeta(Json members) : members_(std::move(members)) {
  JsonWriter writer;
  writer.members(members_);
  if (!writer.faithful()) refuse_to_write(members_);
  text_ = writer.text();
}

RequestMeta RequestMeta::with(const Json& more) const {
  Json merged = members_;
  for (const auto& [key, value] : more.members())
    if (key == meta_key::log_level || !merged.contains(key)) merged.set(key, value);
  return RequestMeta(std::move(merged));
}

Json joined_params(const ToolCall* call, const Json& params) {
  if (call == nullptr) return params;
  Json joined = {{"name", call->name}, {"arguments", call->arguments}};
  for (const auto& [key, value] : params.members()) joined.set(key, value);
  return joined;
}

void write_request(JsonWriter& out, RequestId id, const Request& request) {
  out.raw(R"({"jsonrpc":"2.0","id":)");
  out.integer(id);
  out.raw(R"(,"method":)");
  out.string(request.method);
  out.raw(R"(,"params":{)");
  if (request.call != nullptr) {
    out.raw(R"("name":)");
    out.string(request.call->name);
    out.raw(R"(,"arguments":)");
    out.value(request.call->arguments);
    out.raw(",");
  }
  out.members(request.params);
  if (!out.faithful()) refuse_to_write(joined_params(request.call, request.params));

  const bool with_token = request.progress_token && !request.meta.members().contains(meta_key::progress_token);
  if (with_token || !request.meta.text().empty()) {
    out.raw(R"("_meta":{)");
    out.raw(request.meta.text());
    if (with_token) {
      out.raw(R"("progressToken":)");
      out.integer(*request.progress_token);
    }
    out.close('}');
  }
  out.close('}');
  out.raw("}");
}

void write_message(JsonWriter& out, const Json& body) {
  out.raw(R"({"jsonrpc":"2.0",)");
  out.members(body);
  out.close('}');
  if (!out.faithful()) refuse_to_write(body);
}

std::optional<RequestId> own_request_id(const Json& id) noexcept {
  if (id.fits_int()) return id.as_int();
  const std::string_view text = id.string_or("");
  RequestId number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// Inlined, each comparison with a literal is a word or two.
[[gnu::flatten]] Envelope read_envelope(const Json& message) noexcept {
  Envelope parts;
  for (const auto& [key, value] : message.members()) {
    if (key == "id") {
      parts.id = &value;
    } else if (key == "jsonrpc") {
      parts.has_version = value == "2.0";
    } else if (key == "result") {
      parts.result = &value;
    } else if (key == "method" && value.is_string()) {
      parts.method = &value;
    } else if (key == "error" && !value.is_null()) {
      parts.error = &value;
    }
  }
  return parts;
}

RpcError to_rpc_error(const Json& error, std::string_view context) {
  const Json& code = error["code"];
  const Json& message = error.is_object() ? error["message"] : error;
  return {code.fits_int() ? code.as_int() : 0, message.is_string() ? std::string(message.as_string()) : error.dump(),
          error["data"], context};
}

}  // namespace parley::internal
