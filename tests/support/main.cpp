#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

int main(int argc, char** argv) {
  // A suite that is killed for taking too long has then shown its failures so far.
  std::cout << std::unitbuf;
  return doctest::Context(argc, argv).run();
}
