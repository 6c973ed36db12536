#pragma once

#include <deque>
#include <tuple>

#include "parley/diff.hpp"
#include "toolkit/contract/pairing.hpp"

namespace parley::internal::contract {

/// A very long path loses its middle, so that depth does not make reports quadratic.
std::string shortened_path(std::string_view path);
/// The path of a member, with a name that is not a plain word in brackets.
std::string member_path(std::string_view parent, std::string_view name);
/// "X changed from A to B", or that it was added or removed. Null stands for absent.
std::string change_sentence(std::string_view what, const Json& before, const Json& after);
/// A change of one field with that sentence, and with the whole texts if the field is prose.
Change field_change(Impact impact, std::string path, std::string_view field, const Json& before, const Json& after);

/// Adds the differences in meaning between two schemas to `changes`.
void diff_schemas(const Json& before, const Json& after, Flow flow, const std::string& path,
                  std::vector<Change>& changes);

/// Walks two schemas side by side, breadth first. Each pair of shapes is compared once, at its shortest path, which
/// ends cycles and keeps shared definitions from multiplying.
class SchemaDiff {
 public:
  SchemaDiff(const Json& before, const Json& after, Flow flow, std::vector<Change>& changes);
  void run(const std::string& path);

 private:
  /// How far a finding can be trusted.
  enum class Footing : std::uint8_t {
    firm,
    guessed,  ///< Below a guessed partner: what looks breaking may not be.
    opaque,   ///< Below `not`, `if` and the like: no change can be classed.
  };
  struct Step {
    Conjunction before;
    Conjunction after;
    std::string path;
    Footing footing = Footing::firm;
    bool in_one_alternative = false;  ///< Below one of several alternatives that have the same partner.
    bool may_be_omitted = false;      ///< It is a member that callers could leave out.
  };
  using Names = std::set<std::string_view>;
  /// What one side allows and the other does not.
  struct Surplus {
    std::set<std::string> types{};
    std::vector<std::string> values{};
    bool doubtful = false;
  };

  // schema_diff.cpp: which values and alternatives there are.
  void compare(const Step& step);
  void compare_notes(const Conjunction& before, const Conjunction& after, bool may_be_omitted);
  void compare_shapes(const Shape& before, const Shape& after);
  Surplus surplus(const Shape& shape, const Shape& other, const std::set<const Variant*>& paired,
                  std::string_view unpaired_kind);
  void report_surplus(const Surplus& lost, const Surplus& gained);
  bool same_without_references(const Step& step);

  // variant_diff.cpp: the constraints of one alternative.
  /// `still_returned` are the members that any new alternative of `before` declares.
  void compare_variants(const Variant& before, const Variant& after, const Names& still_returned);
  void compare_bounds(const Variant& before, const Variant& after);
  void compare_listed(std::string_view keyword, const Variant& before, const Variant& after);
  void compare_opaque(const Variant& before, const Variant& after);
  void compare_opaque_values(const Opaque& before, const Opaque& after);
  void compare_items(const Variant& before, const Variant& after);
  Names required_members(const Variant& object, ShapeReader& reader);
  void compare_members(const Variant& before, const Variant& after, const Names& still_returned);
  void added_member(std::string_view name, const Variant& before, const Variant& after, bool free_form);
  void compare_other_members(const Variant& before, const Variant& after, bool free_form);

  void descend(Conjunction before, Conjunction after, std::string path, bool may_be_omitted = false) {
    steps_.push_back(
        {std::move(before), std::move(after), std::move(path), footing_, in_one_alternative_, may_be_omitted});
  }
  void report(Impact impact, std::string message, const std::string& path);
  void report(Impact impact, std::string message) { report(impact, std::move(message), path_); }
  [[nodiscard]] bool input() const noexcept { return flow_ == Flow::input; }
  [[nodiscard]] Impact if_narrower(bool narrower) const noexcept {
    return narrower == input() ? Impact::breaking : Impact::safe;
  }

  const Json& old_root_;
  const Json& new_root_;
  Flow flow_;
  std::vector<Change>& changes_;
  Allowance allowance_;
  ShapeReader old_;
  ShapeReader new_;
  std::deque<Step> steps_;
  std::set<std::tuple<const Shape*, const Shape*, Footing>> seen_shapes_;
  std::set<std::tuple<Variant, Variant, Footing>> seen_variants_;
  std::string path_;
  Footing footing_ = Footing::firm;
  bool in_one_alternative_ = false;
  bool at_root_ = true;
};

}  // namespace parley::internal::contract
