#include "parley/fields.hpp"

#include <array>
#include <map>

#include "tests/support/check.hpp"

namespace parley::test::shop {

enum class Size : std::uint8_t { small, large };
constexpr std::array<std::string_view, 2> names(Size /*any*/) { return {"small", "large"}; }

/// Stands for a struct from another library.
struct Item {
  std::string name;
  std::uint8_t count = 0;
  Size size = Size::small;
};
void fields(auto& field, Item& item) {
  field("name", item.name);
  field("count", item.count);
  field("size", item.size);
}

struct Card {
  std::string number;
  void fields(auto& field) {
    field.tag("kind", "card");
    field("number", number);
  }
};
struct Cash {
  void fields(auto& field) { field.tag("kind", "cash"); }
};

struct Order {
  std::uint64_t id = 0;
  std::vector<Item> items;
  std::variant<Card, Cash> payment;
  std::map<std::string, double> fees;
  std::optional<std::string> note;
  std::vector<bool> flags;
  std::vector<Order> parts;
  int priority = 5;
  Json extra;

  void fields(auto& field) {
    field("id", id);
    field("items", items);
    field("payment", payment);
    field("fees", fees);
    field("note", note);
    field.sparse("flags", flags);
    field.sparse("parts", parts);
    field.defaulted("priority", priority);
    field.rest(extra);
  }
};

enum class Paired : std::int8_t { below = -1, low = 1, high = 100 };
constexpr std::array<std::pair<Paired, std::string_view>, 3> names(Paired /*any*/) {
  return {{{Paired::below, "below"}, {Paired::low, "low"}, {Paired::high, "high"}}};
}
enum class FromOne : std::uint8_t { low = 1, mid, high };
constexpr std::array<std::string_view, 3> names(FromOne /*any*/) { return {"low", "mid", "high"}; }
enum class Swapped : std::uint8_t { yes = 1, no = 0 };
constexpr std::array<std::string_view, 2> names(Swapped /*any*/) { return {"yes", "no"}; }
enum Unscoped { tea, coffee };  // NOLINT(performance-enum-size): such an enum has no fixed range.
inline std::vector<const char*> names(Unscoped /*any*/) { return {"Green tea", "Black coffee"}; }

struct TagAndField {
  std::string kind;
  std::optional<int> later;
  Json extra;
  void fields(auto& field) {
    field.tag("kind", "card");
    field("kind", kind);
    field("later", later);
    field.rest(extra);
  }
};

namespace {

TEST_CASE("an enum is written by its own name, or refused") {
  CHECK(to_json(std::vector{Paired::below, Paired::low, Paired::high}) == Json::array({"below", "low", "high"}));
  CHECK(from_json<Paired>("high") == Paired::high);
  CHECK(to_json(coffee) == "Black coffee");
  CHECK_CONTAINS(thrown<UsageError>([] { return to_json(Paired{}); }).what(), "no name for the value 0");
  CHECK_CONTAINS(thrown<UsageError>([] { return to_json(FromOne::low); }).what(), "pairs of value and name");
  CHECK_THROWS_AS(from_json<FromOne>("low"), UsageError);
  CHECK_THROWS_AS(to_json(Swapped::yes), UsageError);
}

TEST_CASE("a key that is listed twice hides no other") {
  CHECK(from_json<TagAndField>({{"kind", "card"}, {"later", 1}}).later == 1);
  CHECK(from_json<TagAndField>({{"kind", "card"}, {"other", 1}}).extra == Json{{"other", 1}});
  CHECK(to_json(TagAndField{}) == Json{{"kind", "card"}});
}

TEST_CASE("a number that its type cannot hold is refused") {
  CHECK(from_json<float>(0.5) == 0.5F);
  CHECK_THROWS_AS(from_json<float>(1e300), ValidationError);
  CHECK_THROWS_AS(from_json<double>(Json::parse("1e999")), ValidationError);
  CHECK_THROWS_AS(from_json<std::int64_t>(Json::parse("-9223372036854775809")), ValidationError);
}

Json plain_order() {
  return Json::parse(R"({"id": 18446744073709551615, "items": [{"name": "tea", "count": 2, "size": "large"}],
                         "payment": {"kind": "cash"}, "fees": {"a/b": 0.1}, "priority": 1})");
}

TEST_CASE("one list of fields reads and writes a struct") {
  const Json json = plain_order()
                        .set("note", "hot")
                        .set("flags", Json::array({true, false}))
                        .set("parts", Json::array({plain_order()}))
                        .set("later", 1);
  const auto order = from_json<Order>(json);
  CHECK(order.id == UINT64_MAX);
  CHECK(order.items.at(0).size == Size::large);
  CHECK(std::holds_alternative<Cash>(order.payment));
  CHECK(order.parts.at(0).fees.at("a/b") == 0.1);
  CHECK(order.extra == Json{{"later", 1}});
  CHECK(to_json(order) == json);
}

TEST_CASE("absent and null fields take their defaults") {
  const auto order = from_json<Order>(plain_order().erase("priority").set("note", nullptr).set("id", 30.0));
  CHECK(to_json(order) == plain_order().set("priority", 5).set("id", 30));
}

TEST_CASE("a mismatch names its path") {
  for (const auto& [change, message] : std::vector<std::pair<std::string, std::string>>{
           {R"({"id": "7"})", R"(/id must be an integer, not "7")"},
           {R"({"id": 1.5})", "/id must be an integer, not 1.5"},
           {R"({"id": -1})", "/id must be from 0 to 18446744073709551615, not -1"},
           {R"({"items": null})", "/items must be an array, not null"},
           {R"({"items": [{"name": "x"}]})", "/items/0/count is required but missing"},
           {R"({"items": [{"name": "x", "count": 256}]})", "/items/0/count must be from 0 to 255, not 256"},
           {R"({"items": [{"name": "x", "count": 1, "size": "huge"}]})", R"(/size must be one of ["small","large"])"},
           {R"({"payment": {"kind": "card", "number": 4}})", "/payment/number must be a string, not 4"},
           {R"({"payment": {"kind": "gold"}})", R"(/payment/kind must be one of ["card","cash"], not "gold")"},
           {R"({"payment": {}})", R"(/payment/kind is missing, and must be one of ["card","cash"])"},
           {R"({"fees": {"a/b": true}})", "/fees/a~1b must be a number, not true"},
           {R"({"note": 5})", "/note must be a string, not 5"},
           {R"({"parts": [{}]})", "/parts/0/id is required but missing"}}) {
    Json json = plain_order();
    for (const auto& [key, value] : Json::parse(change).members()) json.set(key, value);
    CHECK_CONTAINS(thrown<ValidationError>([&] { return from_json<Order>(json); }).what(), message);
  }
}

}  // namespace
}  // namespace parley::test::shop
