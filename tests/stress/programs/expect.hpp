#pragma once

#include <cstdlib>
#include <iostream>
#include <string_view>

namespace parley::test {

/// For a program whose exit code is its verdict.
inline void expect(bool holds, std::string_view what) {
  if (holds) return;
  std::cerr << "failed: " << what << std::endl;
  std::_Exit(1);
}

}  // namespace parley::test
