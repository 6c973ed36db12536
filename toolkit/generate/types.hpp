#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "parley/generate.hpp"
#include "toolkit/contract/shape.hpp"
#include "toolkit/generate/declarations.hpp"

namespace parley::internal::generate {

/// The program writes arguments, so their types are strict. It reads results, whose types leave room for the server to
/// add to them.
enum class Use : std::uint8_t { arguments, result };

/// A C++ type as a member's declaration spells it.
struct CppType {
  std::string text;
  std::string why_untyped{};        ///< Set if it is, or holds, a `Json` for want of better.
  std::vector<std::string> uses{};  ///< The declarations that it names.
  bool has_required_members = false;
};

/// Works out the types for one schema.
class TypeBuilder {
 public:
  /// The counts and warnings go into `report`.
  TypeBuilder(const Json& schema, Use use, GeneratedHeader& report);
  TypeBuilder(const TypeBuilder&) = delete;
  TypeBuilder& operator=(const TypeBuilder&) = delete;

  /// The type of the whole schema, which is `Arguments` or `Result` if it is a struct. Call it once.
  CppType root_type();
  /// Each comes after those that it uses, except in a cycle.
  [[nodiscard]] const std::vector<Declaration>& declarations() const noexcept { return declarations_; }

 private:
  using Variant = contract::Variant;

  /// Where a schema stands, which names its type.
  struct Place {
    std::string name;
    std::string path;  ///< Tells places apart that give the same name.
    bool in_definitions = false;
    bool is_root = false;

    [[nodiscard]] Place inside(std::string_view suffix, std::string_view step) const;
  };

  /// What a schema allows, sorted by the kind of C++ type that holds it.
  struct Choices {
    bool anything = false;
    bool null = false;
    bool boolean = false;
    bool any_string = false;
    std::string_view number_type{};
    std::set<std::string> strings{};
    contract::Facets strings_from{};
    std::vector<Variant> arrays{};
    std::vector<Variant> objects{};
  };

  struct StructState {
    std::string name;
    bool finished = false;
    bool used_early = false;
    bool has_required_members = false;
  };

  // types.cpp
  CppType type_of(const contract::Conjunction& schemas, const Place& place);
  CppType type_of(const std::vector<contract::Facets>& alternatives, const Place& place);
  Choices choices_in(const std::vector<contract::Facets>& alternatives);
  CppType array_type(const Variant& array, const Place& place);
  CppType map_type(const Variant& object, const Place& place);
  CppType collection_type(const Variant& collection, const Place& place);
  void add_object_types(std::vector<Variant> objects, const Place& place, std::vector<CppType>& types);

  // named_types.cpp
  void index_definitions();
  [[nodiscard]] Place place_of(const contract::Facets& facets, const Place& otherwise) const;
  std::string unused_name(const Place& place);
  CppType enum_type(const std::set<std::string>& values, const Place& place, bool open);
  CppType struct_type(const Variant& object, const Place& place, bool in_union);
  /// Returns the declarations that the members use.
  std::vector<std::string> add_members(Struct& type, const Variant& object, const Place& place,
                                       const std::map<std::string_view, std::string>& constants);
  Member member_of(const CppType& type, const contract::Conjunction& schemas, bool required);
  /// The members that have only one value, a string.
  std::map<std::string_view, std::string> constants_of(const Variant& object);
  [[nodiscard]] bool is_closed(const Variant& object);

  const Json schema_;
  const Use use_;
  GeneratedHeader& report_;
  contract::Allowance allowance_;
  contract::ShapeReader reader_;
  bool spent_ = false;
  std::size_t depth_ = 0;

  std::map<const Json*, Place> definitions_;  ///< For each schema object that is, or is part of, an entry of `$defs`.
  std::set<std::string> names_;
  std::map<std::string, std::string> reserved_for_;  ///< The path that alone may have a name.
  std::map<std::pair<Variant, bool>, StructState> structs_;
  std::map<std::pair<std::string, std::set<std::string>>, std::string> enums_;
  std::string current_struct_;
  std::set<Variant> open_collections_;  ///< The arrays and maps being worked out since the last struct began.
  std::vector<Declaration> declarations_;
};

}  // namespace parley::internal::generate
