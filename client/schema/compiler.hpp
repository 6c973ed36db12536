#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#include "client/schema/keywords.hpp"
#include "client/schema/program.hpp"

namespace parley::internal::schema {

/// Turns documents into nodes. compile.cpp walks them and links references; rules.cpp reads each keyword.
class Compiler {
 public:
  Compiler(Program& program, Dialect dialect, const StackLimit& stack)
      : program_(program), default_dialect_(dialect), stack_(stack) {}
  void run();

 private:
  /// What a schema inherits from the one around it.
  struct Scope {
    Resource* resource = nullptr;
    Dialect dialect = Dialect::draft_2020_12;
    unsigned vocabularies = ~0U;  ///< One bit for each `Vocabulary` in use.
    std::size_t depth = 0;
  };
  /// A schema that has been given a node.
  struct Site {
    const Json& schema;
    Node& node;
    Scope scope;
    Place place;
  };
  struct Reference {
    Site* site;
    std::string_view keyword;
    std::string_view target;
  };

  Node& add_document(const Json& document, std::string_view uri);
  Node& add_schema(const Json& schema, const Scope& scope, const Place& place);
  bool read_dialect(Site& site);
  void read_identifier(Site& site);
  void read_keyword(Site& site, const Keyword& keyword, const Json& value);
  void name_resource(Site& site, std::string uri);

  void link(const Reference& reference);
  const Resource* find_resource(const std::string& uri);
  const Node* follow_pointer(const Resource& resource, std::string_view pointer);

  /// Each reads the keywords of one group, once their shapes are checked and their subschemas have nodes.
  void read_core_rule(Site& site, std::string_view name, const Json& value);
  void read_applicator_rule(Site& site, std::string_view name, const Json& value, const Place& place);
  void read_validation_rule(Site& site, std::string_view name, const Json& value, const Place& place);
  const Node* node_of(const Json& schema) const { return &sites_.at(&schema).node; }
  std::vector<const Node*> nodes_of(const Json& schemas) const;
  const Pattern* add_pattern(Node& node, std::string_view source, const Place& place);

  /// Notes a problem. If `node` is given, the problem keeps it from being applied.
  void report(Node* node, const Place& place, std::string message);

  Program& program_;
  Dialect default_dialect_;
  const StackLimit& stack_;
  std::unordered_map<const Json*, Site> sites_;
  std::unordered_map<std::string, const Resource*> resources_;
  std::unordered_map<std::string_view, const Pattern*> patterns_;
  std::size_t pattern_bytes_ = 0;
  std::deque<Reference> references_;
  std::deque<Place> places_;
};

}  // namespace parley::internal::schema
