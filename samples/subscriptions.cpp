// Watches a resource. The same code serves every revision.
//
//   sample-subscriptions [REVISION]
#include <future>
#include <iostream>
#include <parley/parley.hpp>

int main(int argc, char** argv) {
  const auto client = parley::connect(parley::spawn(SAMPLE_SERVER, {argv + 1, argv + argc}));

  std::promise<std::string> new_text;
  const auto subscription = client.resources().subscribe("note://today", [&](const parley::ResourceUpdate& update) {
    new_text.set_value(client.resources().read(update.uri).text());  // A callback may make blocking calls.
  });

  client.tools().call("write-note", {{"text", "Buy milk"}});
  std::cout << "The note now says: " << new_text.get_future().get() << '\n';
}
