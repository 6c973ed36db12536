#include "tests/toolkit/generate/round_trip.hpp"

#include "awkward.hpp"
#include "everything.hpp"
#include "filesystem.hpp"
#include "memory.hpp"

namespace parley::test {

TEST_CASE("a valid value passes through its generated type unchanged") {
#define METHOD(server, name, position) \
  check_tool<server::name::Arguments, server::name::Result>(server::contract[position], 60);
#include "awkward.inc"
#include "everything.inc"
#include "filesystem.inc"
#include "memory.inc"
#undef METHOD
}

}  // namespace parley::test
