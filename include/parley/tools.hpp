#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/call.hpp"
#include "parley/content.hpp"
#include "parley/facade.hpp"
#include "parley/fields.hpp"
#include "parley/subscription.hpp"

namespace parley {

/// What a server claims about a tool's behaviour. These are hints, not guarantees.
struct ToolAnnotations {
  std::optional<std::string> title{};
  std::optional<bool> read_only{};
  std::optional<bool> destructive{};
  std::optional<bool> idempotent{};
  std::optional<bool> open_world{};
  Json extra{};

  void fields(auto& field) {
    field("title", title);
    field("readOnlyHint", read_only);
    field("destructiveHint", destructive);
    field("idempotentHint", idempotent);
    field("openWorldHint", open_world);
    field.rest(extra);
  }
};

/// A tool's definition.
struct Tool {
  std::string name{};
  std::optional<std::string> title{};
  std::optional<std::string> description{};
  Json input_schema{};
  std::optional<Json> output_schema{};
  std::optional<ToolAnnotations> annotations{};
  std::vector<Icon> icons{};
  Json execution{};  ///< Holds `taskSupport` in revision 2025-11-25.
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field("name", name);
    field("title", title);
    field("description", description);
    field.defaulted("inputSchema", input_schema);
    field.defaulted("outputSchema", output_schema);
    field("annotations", annotations);
    field.sparse("icons", icons);
    field.sparse("execution", execution);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};
constexpr std::string_view list_key(const Tool* /*any*/) { return "tools"; }

/// What a tool returned. A failure of the tool itself is data: see `is_error`.
struct ToolResult {
  std::vector<Content> content{};
  std::optional<Json> structured_content{};
  bool is_error = false;
  Json meta{};
  Json extra{};

  /// The text blocks, joined by line breaks, whatever their audience. For a model, use parley/model_apis.hpp.
  [[nodiscard]] std::string text() const;

  void fields(auto& field) {
    field.ignore("resultType");
    field.essential("content", content);
    field.defaulted("structuredContent", structured_content);
    field.defaulted("isError", is_error);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

namespace detail {
/// The structured content of a successful result. Otherwise throws a `ValidationError` that carries the result.
const Json& structured_content_of(const ToolResult& result);
[[noreturn]] void throw_result_mismatch(const ToolResult& result, const Violation& violation);
}  // namespace detail

/// Reads a result's structured content into a struct. Throws `ValidationError`, which names the path and carries the
/// result, when it does not fit, is absent, or the tool reported an error.
template <class T>
T structured(const ToolResult& result) {
  auto value = T();
  detail::Decoder decoder;
  if (!decoder.read(detail::structured_content_of(result), value, {}))
    detail::throw_result_mismatch(result, decoder.violation());
  return value;
}

/// A tool's arguments: a brace literal, a `Json` object, or a struct that lists its fields.
struct Arguments {
  Arguments() = default;
  Arguments(std::initializer_list<Json::Entry> entries) : json(entries) {}
  Arguments(Json object) : json(std::move(object)) {}
  template <Described T>
  Arguments(const T& value) : json(parley::to_json(value)) {}

  Json json;
};

/// The `tools` capability.
class Tools : public Facade {
 public:
  explicit Tools(std::shared_ptr<internal::Session> session) noexcept
      : Facade(std::move(session), Action::list_tools) {}

  /// Every tool, from every page.
  Call<std::vector<Tool>> list_async(CallOptions options = {}) const;
  std::vector<Tool> list(CallOptions options = {}) const { return list_async(std::move(options)).get(); }

  /// One page of tools.
  Call<Page<Tool>> list_page_async(Cursor cursor = {}, CallOptions options = {}) const;
  Page<Tool> list_page(Cursor cursor = {}, CallOptions options = {}) const {
    return list_page_async(std::move(cursor), std::move(options)).get();
  }

  /// Runs a tool, answering its requests for input and following its task, if any, to the result.
  Call<ToolResult> call_async(std::string_view name, Arguments arguments = {}, CallOptions options = {}) const;
  ToolResult call(std::string_view name, Arguments arguments = {}, CallOptions options = {}) const {
    return call_async(name, std::move(arguments), std::move(options)).get();
  }

  /// The same, with the result read by `structured<Result>`.
  template <class Result>
  Call<Result> call_async(std::string_view name, Arguments arguments = {}, CallOptions options = {}) const {
    return call_async(name, std::move(arguments), std::move(options)).template as<structured<Result>>();
  }
  template <class Result>
  Result call(std::string_view name, Arguments arguments = {}, CallOptions options = {}) const {
    return call_async<Result>(name, std::move(arguments), std::move(options)).get();
  }

  /// Runs `on_change` when the list may have changed. Changes that come while it waits its turn are merged into one.
  /// Needs `tools.listChanged`.
  Call<Subscription> watch_async(std::function<void()> on_change, SubscribeOptions options = {}) const;
  Subscription watch(std::function<void()> on_change, SubscribeOptions options = {}) const {
    return watch_async(std::move(on_change), std::move(options)).get();
  }
};

}  // namespace parley
