// Calls the bundled server through a header that the build makes from server.snapshot.json.
#include <iostream>
#include <parley/parley.hpp>

#include "sample.hpp"

int main() {
  const auto client = parley::connect(parley::spawn(SAMPLE_SERVER));
  const sample::Server server(client);
  server.verify();

  // Neither `{.a = 1}` nor `{.a = 1, .c = 2}` would compile.
  std::cout << "add gives " << server.add({.a = 1, .b = 2}).text() << '\n';

  auto writing = server.write_note_async({.text = "Buy milk"}, {.timeout = std::chrono::seconds(30)});
  std::cout << writing.get().text() << '\n';
}
