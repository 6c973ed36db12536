#include "toolkit/run/inbox.hpp"

#include "tests/support/check.hpp"

namespace parley::test {
namespace {

TEST_CASE("a step that is over takes no question of the next") {
  using namespace internal::run;
  Inbox inbox({.answers = Json::array({"accept"})}, Variables(Format::two));
  CHECK(inbox.asked("first?").has_value());
  CHECK(inbox.asked("one too many?").has_value());
  inbox.close();
  CHECK(!inbox.asked("the next step's?").has_value());
}

}  // namespace
}  // namespace parley::test
