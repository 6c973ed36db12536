#pragma once

#include <functional>
#include <vector>

#include "parley/testing/fake_server.hpp"

namespace parley::test {

/// One facade method.
struct FacadeUse {
  Action action;
  std::function<void(const Client&)> run;    ///< Its blocking form.
  std::function<void(const Client&)> start;  ///< Its `_async` form, whose result is dropped.
};
std::vector<FacadeUse> every_facade_use();

/// Declares all that any revision knows.
Json every_capability();

/// Serves each of those methods, whatever it declares.
testing::FakeServer obliging_server(Revision revision, Json capabilities);

}  // namespace parley::test
