#pragma once

#include <map>
#include <string>
#include <string_view>

#include "parley/json.hpp"

namespace parley::internal::model_apis {

/// Names that every API takes, for the property keys of one schema that some API refuses. No alias is a key of that
/// schema or another key's alias, so the way back need not know which API was used.
class Aliases {
 public:
  /// `schema` must outlive this object.
  explicit Aliases(const Json& schema);

  /// Each of these gives its argument back if there is no other name.
  [[nodiscard]] std::string_view alias_of(std::string_view key) const;
  [[nodiscard]] std::string_view key_of(std::string_view alias) const;

 private:
  std::map<std::string, std::string_view, std::less<>> keys_;
  std::map<std::string_view, std::string_view> aliases_;
};

}  // namespace parley::internal::model_apis
