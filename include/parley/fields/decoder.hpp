// The state of reading one JSON value into a C++ one. Part of parley/fields.hpp.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "parley/error.hpp"
#include "parley/json.hpp"
#include "parley/limits.hpp"

namespace parley::internal {
class StackLimit;
}

namespace parley::detail {

/// Where a value sits. The pointer is spelled out only when something is wrong.
struct Place {
  const Place* parent = nullptr;
  std::string_view key{};
  std::optional<std::size_t> index{};
  [[nodiscard]] std::string pointer() const;
};

struct TagCheck;

/// Reads values, keeping the first mismatch. With `tolerate`, it reports a bad optional field or list entry there and
/// goes on, unless that would lose a part of a required or essential field, or all of a list. An entry of three bytes
/// can become a struct of 400, so it throws `LimitError` past `list_bytes` of them.
class Decoder {
 public:
  explicit Decoder(std::function<void(const Violation&)> tolerate = {}, std::size_t list_bytes = Limits().list_bytes)
      : tolerate_(std::move(tolerate)), list_bytes_(list_bytes) {}

  template <class T>
  bool read(const Json& json, T& out, const Place& place);
  /// Reads a field, and says whether its parts are essential.
  template <class T>
  bool read_field(const Json& json, T& out, const Place& place, bool essential) {
    const bool outer = std::exchange(essential_, essential);
    const bool ok = read(json, out, place);
    essential_ = outer;
    return ok;
  }
  [[nodiscard]] const Violation& violation() const noexcept { return violation_; }

  bool fail(const Place& place, std::string message);
  bool mismatch(const Place& place, std::string_view expected, const Json& found);
  /// Reports the last mismatch as tolerated, if that is allowed.
  bool tolerated();

 private:
  template <class T>
  bool read_number(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_enum(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_list(const Json& json, std::vector<T>& out, const Place& place);
  template <class T>
  bool read_collection(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_tuple(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_with_codec(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_map(const Json& json, T& out, const Place& place);
  template <std::size_t Index, class T>
  bool read_variant(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_struct(const Json& json, T& out, const Place& place);

  /// After no alternative of a union has fitted: if that is because of its tag, names the valid ones.
  template <class... Alternatives>
  bool explain_union(const Json& json, const std::variant<Alternatives...>& /*any*/, const Place& place);
  bool explain_tags(const Json& json, std::span<const TagCheck> alternatives, const Place& place);

  void spend(std::size_t bytes) {
    spent_ += bytes;
    if (spent_ > list_bytes_) refuse_list();
  }
  [[noreturn]] void refuse_list() const;
  static bool holds_only_a_tag(const Json& object);
  /// Only a struct can hold its own kind, so these two keep any depth of input within the stack.
  bool read_outermost(const std::function<bool()>& read, const Place& place);
  void check_stack() const;

  std::function<void(const Violation&)> tolerate_;
  std::size_t list_bytes_;
  std::size_t spent_ = 0;
  bool essential_ = false;
  const internal::StackLimit* stack_ = nullptr;  ///< Set inside a struct, unless the decoder is tolerant.
  Violation violation_;
};

}  // namespace parley::detail
