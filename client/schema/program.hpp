// A schema in the form that values are checked against.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "client/base/deep_work.hpp"
#include "client/schema/pattern.hpp"
#include "client/schema/values.hpp"
#include "parley/schema.hpp"

namespace parley::internal::schema {

struct Node;

/// A schema with a URI of its own, and the names that it gives to its parts.
struct Resource {
  std::string uri;
  const Json* root = nullptr;
  std::unordered_map<std::string_view, const Node*> anchors{};
  std::unordered_map<std::string_view, const Node*> dynamic_anchors{};
};

/// The range allowed for a length or a count.
struct Bounds {
  std::size_t min = 0;
  std::size_t max = std::numeric_limits<std::size_t>::max();
  [[nodiscard]] bool hold(std::size_t count) const noexcept { return count >= min && count <= max; }
};

/// One `enum` or `const`.
struct Choices {
  Json values;
  std::vector<Hashed> sorted;
};

struct NumberRules {
  const Json* minimum = nullptr;
  const Json* maximum = nullptr;
  const Json* above = nullptr;
  const Json* below = nullptr;
  const Json* multiple_of = nullptr;
};

struct StringRules {
  Bounds length;
  const Pattern* pattern = nullptr;
};

struct ArrayRules {
  Bounds size;
  std::vector<const Node*> prefix;
  const Node* rest = nullptr;
  const Node* contains = nullptr;
  Bounds matches{.min = 1};
  bool unique = false;
};

/// A name from `properties`, from `required`, or from both.
struct Property {
  std::string_view name;
  const Node* schema = nullptr;
  bool required = false;
};

/// What an object must also satisfy when it has the key `trigger`.
struct Dependency {
  std::string_view trigger;
  const Json* names = nullptr;
  const Node* schema = nullptr;
};

struct ObjectRules {
  Bounds size;
  std::vector<Property> properties;
  std::unordered_map<std::string_view, std::size_t> positions;  ///< In `properties`.
  std::size_t required = 0;
  std::vector<std::pair<const Pattern*, const Node*>> patterns;
  const Node* additional = nullptr;
  const Node* names = nullptr;
  std::vector<Dependency> dependencies;
};

/// The keywords that apply further schemas to the same value.
struct Applicators {
  const Node* reference = nullptr;
  const Node* dynamic_reference = nullptr;
  std::string_view dynamic_anchor;  ///< Set when an outer resource may replace `dynamic_reference`.
  std::vector<const Node*> all_of, any_of, one_of;
  const Node* negated = nullptr;
  const Node* condition = nullptr;
  const Node* then = nullptr;
  const Node* otherwise = nullptr;
  const Node* unevaluated_items = nullptr;
  const Node* unevaluated_properties = nullptr;
};

/// One schema or subschema. A group of rules exists only if the schema has one of its keywords.
struct Node {
  TypeSet types = all_types;
  TypeSet settled = 0;    ///< Values of these types pass with no further look.
  bool nullable = false;  ///< This and the next are set only if the `SchemaOptions` ask for them.
  bool has_default = false;
  const Violation* fault = nullptr;  ///< Why this schema cannot be applied.
  const Resource* resource = nullptr;
  std::optional<Dialect> metaschema;  ///< The value must itself be a schema of this dialect.
  std::vector<Choices> choices;
  std::unique_ptr<NumberRules> number;
  std::unique_ptr<StringRules> string;
  std::unique_ptr<ArrayRules> array;
  std::unique_ptr<ObjectRules> object;
  std::unique_ptr<Applicators> applicators;
};

/// Owns all that its nodes point to. The first node is the root.
struct Program {
  Json schema;
  SchemaOptions options;
  std::deque<Node> nodes;
  std::deque<Resource> resources;
  std::deque<Pattern> patterns;
  std::deque<Violation> problems;
};

/// Fills in a program from its `schema` and `options`.
void compile(Program& program, const StackLimit& stack);

/// Makes a program one that checks nothing, and has this as its only problem.
void refuse(Program& program, std::string problem);

}  // namespace parley::internal::schema
