// Answers a server's question. The same handler serves every revision that has forms.
//
//   sample-handlers [REVISION]
#include <iostream>
#include <parley/parley.hpp>

int main(int argc, char** argv) {
  const auto fill_in = [](const parley::FormRequest& form) {
    std::cout << "The server asks: " << form.message << '\n';
    return parley::ElicitResult::accept({{"name", "world"}});  // The schema's defaults fill the other fields.
  };
  const auto client =
      parley::connect(parley::spawn(SAMPLE_SERVER, {argv + 1, argv + argc}), {.handlers = {.form = fill_in}});

  std::cout << client.tools().call("greet").text() << '\n';
}
