#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

int main(int argc, char** argv) {
  // A suite that is killed for taking too long has then shown how far it got.
  std::cout << std::unitbuf;
  return doctest::Context(argc, argv).run();
}
