#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "parley/error.hpp"
#include "parley/json.hpp"

namespace parley {

namespace internal::schema {
struct Program;
}

/// The versions of JSON Schema that `Schema` knows.
enum class Dialect : std::uint8_t { draft_2020_12, draft_07 };

/// How a `Schema` is read.
struct SchemaOptions {
  Dialect dialect = Dialect::draft_2020_12;  ///< For a document with no `$schema`.
  Json documents{};                          ///< Other schemas that a `$ref` may name, keyed by URI.
  bool nullable = false;                     ///< OpenAPI's `nullable: true` allows null.
  bool required_defaults = false;            ///< A required property may be missing if its schema has a `default`.
};

/// What `Schema::validate` found.
struct Verdict {
  enum class Status : std::uint8_t { valid, invalid, unchecked };
  Status status = Status::valid;
  std::vector<Violation> violations{};  ///< For `invalid`: the first 20. Each message reads on from its pointer.
  std::string reason{};                 ///< For `unchecked`: why, such as an unresolved `$ref` or the budget.
};

/// A compiled JSON Schema. It is immutable and cheap to copy, and any number of threads may use one.
///
/// It never fetches a `$ref`, and `format` is only a note. The work of one check is bounded in proportion to the size
/// of the value: a cycle, a blow-up or a slow pattern ends as `unchecked`.
class Schema {
 public:
  /// A faulty schema does not throw: see `problems`. Its sound parts still check what they describe.
  explicit Schema(Json schema, const SchemaOptions& options = {});
  explicit Schema(std::initializer_list<Json::Entry> schema) : Schema(Json(schema)) {}

  [[nodiscard]] Verdict validate(const Json& value) const;
  /// Calls `give_up` on this thread after about every millisecond of work, so a quick check never does. If it returns
  /// true, the check ends as `unchecked`. It must not throw.
  [[nodiscard]] Verdict validate(const Json& value, const std::function<bool()>& give_up) const;
  /// What is wrong with the schema itself, with pointers into it. The first 50.
  [[nodiscard]] std::vector<Violation> problems() const;

 private:
  std::shared_ptr<const internal::schema::Program> program_;
};

}  // namespace parley
