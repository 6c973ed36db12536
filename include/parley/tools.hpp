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

/// Throws a `ValidationError` that carries the result if the tool reported an error.
void require_success(const ToolResult& result);

/// What `read_result` needs to know of a type.
struct ResultReader {
  std::function<bool(Decoder&, const Json&, const Place&)> read;
  bool wants_text;
  bool (*takes_wrapper)();
};
void read_result(const ToolResult& result, const ResultReader& reader);

/// Whether an object with the one member "result" is itself a value of this type.
template <class T>
bool takes_wrapper() {
  if constexpr (is<T, std::optional>) {
    return takes_wrapper<typename T::value_type>();
  } else if constexpr (is<T, std::variant>) {
    return []<class... Each>(std::variant<Each...>* /*any*/) {
      return (takes_wrapper<Each>() || ...);
    }(static_cast<T*>(nullptr));
  } else if constexpr (Described<T>) {
    auto value = blank<T>();
    FieldNames listed;
    visit_fields(value, listed);
    return std::find(listed.names.begin(), listed.names.end(), "result") != listed.names.end();
  } else {
    return std::same_as<T, Json> || Map<T>;
  }
}

template <class T>
T read_result_as(const ToolResult& result, bool (*takes_wrapper)()) {
  auto value = blank<T>();
  const auto read = [&value](Decoder& decoder, const Json& json, const Place& place) {
    if (decoder.read(json, value, place)) return true;
    if constexpr (std::is_move_assignable_v<T>) value = blank<T>();
    return false;
  };
  read_result(result, {read, std::same_as<T, std::string>, takes_wrapper});
  return value;
}

}  // namespace detail

/// Reads a result's structured content, or where there is none its text: as it is for a `std::string`, and otherwise as
/// JSON. It looks inside the `{"result": ...}` in which Python's servers wrap a value, unless `T` has such a member.
/// Throws `ValidationError`, which names the path and carries the result, when the value does not fit or the tool
/// reported an error.
template <class T>
T structured(const ToolResult& result) {
  return detail::read_result_as<T>(result, detail::takes_wrapper<T>);
}

/// A tool's arguments: a brace literal, a `Json` object, a map, or a struct that lists its fields.
struct Arguments {
  Arguments() = default;
  Arguments(std::initializer_list<Json::Entry> entries) : json(entries) {}
  Arguments(Json object) : json(std::move(object)) {}
  template <class T>
  requires Described<T> || detail::NeedsWriting<T, Json> Arguments(const T& value) : json(parley::to_json(value)) {}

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
