// Reading a schema's JSON as servers write it, in any draft.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <unordered_map>

#include "client/schema/values.hpp"
#include "parley/json.hpp"

namespace parley::internal::values {

/// Calls `visit` for every object in the value, parents first. Depth takes no room on the stack.
void for_each_object(const Json& root, const std::function<void(const Json&)>& visit);

/// Finds what a `$ref` names within one document: a pointer, an anchor or an `$id`.
class References {
 public:
  /// `root` must outlive this object.
  explicit References(const Json& root);

  /// Null if the schema has no reference, or it leads nowhere.
  [[nodiscard]] const Json* target_of(const Json& schema) const;

 private:
  const Json& root_;
  std::unordered_map<std::string_view, const Json*> by_id_;
  std::unordered_map<std::string_view, const Json*> by_anchor_;
};

/// What `type` allows, with OpenAPI's `nullable`.
schema::TypeSet declared_types(const Json& schema);
/// The same, but a schema that declares none has the type that its keywords speak of, if there is one.
schema::TypeSet likely_types(const Json& schema);
/// The value of `type` for a set that is not empty.
Json type_keyword(schema::TypeSet types);

/// The schemas of a tuple's first items, or null.
const Json& tuple_of(const Json& schema);
/// The schema of an array's item, or null if it has none.
const Json& item_schema(const Json& schema, std::size_t index);

/// One schema for the values that fit both. Where both have a keyword that cannot be joined, the first one's stays, so
/// the result may allow more.
Json merged(const Json& first, const Json& second);

}  // namespace parley::internal::values
