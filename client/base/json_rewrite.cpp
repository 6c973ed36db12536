#include "client/base/json_rewrite.hpp"

#include <vector>

namespace parley::internal {
namespace {

/// An array or object whose parts before `next` are done.
struct OpenContainer {
  const Json* original;
  std::size_t next = 0;
  std::optional<Json> copy{};  ///< Begun at the first change.

  [[nodiscard]] std::string_view key(std::size_t index) const {
    return original->is_object() ? original->members()[index].key : std::string_view();
  }
  [[nodiscard]] const Json& part(std::size_t index) const {
    return original->is_object() ? original->members()[index].value : (*original)[index];
  }

  void finish_part(const std::optional<Json>& new_key, const std::optional<Json>& new_value) {
    if ((new_key || new_value) && !copy) {
      copy = original->is_array() ? Json::array() : Json();
      for (std::size_t index = 0; index < next; ++index) append(*copy, key(index), part(index));
    }
    if (copy) append(*copy, new_key ? new_key->as_string() : key(next), new_value.value_or(part(next)));
    ++next;
  }

  static void append(Json& container, std::string_view name, const Json& value) {
    if (container.is_array()) {
      container.push_back(value);
    } else {
      container.set(name, value);
    }
  }
};

}  // namespace

Json rewritten(const Json& root, const ValueRewriter& rewrite_value, const KeyRewriter& rewrite_key) {
  if (root.empty()) return rewrite_value({}, root).value_or(root);
  std::vector<OpenContainer> open{{&root}};
  while (true) {
    std::optional<Json> new_value;
    if (OpenContainer& inner = open.back(); inner.next == inner.original->size()) {
      new_value = std::move(inner.copy);
      open.pop_back();
      if (open.empty()) return new_value.value_or(root);
    } else if (const Json& part = inner.part(inner.next); part.empty()) {
      new_value = rewrite_value(inner.key(inner.next), part);
    } else {
      open.push_back({&part});
      continue;
    }
    OpenContainer& parent = open.back();
    const bool has_key = rewrite_key && parent.original->is_object();
    parent.finish_part(has_key ? rewrite_key(parent.key(parent.next)) : std::nullopt, new_value);
  }
}

}  // namespace parley::internal
