#include "tests/toolkit/generate/round_trip.hpp"

#include "awkward.hpp"
#include "everything.hpp"
#include "filesystem.hpp"
#include "memory.hpp"

#if __has_include("github.hpp")
#include "github.hpp"
#include "kubernetes.hpp"
#endif

namespace parley::test {

#define METHOD(server, name, position) \
  check_tool<server::name::Arguments, server::name::Result>(server::contract[position], 60);

TEST_CASE("a valid value passes through its generated type unchanged"){
#include "awkward.inc"
#include "everything.inc"
#include "filesystem.inc"
#include "memory.inc"
}

#if __has_include("github.hpp")
TEST_CASE("so does one for GitHub's and Kubernetes' tools"){
#include "github.inc"
#include "kubernetes.inc"
}
#else
TEST_CASE("so does one for GitHub's and Kubernetes' tools (needs PARLEY_TEST_DATA when CMake runs)" * doctest::skip()) {
}
#endif

#undef METHOD

}  // namespace parley::test
