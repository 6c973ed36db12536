// A hub on Qt's event loop: switch a config's servers on and off, search their tools, and run one.
//
//   sample-qt mcp.json
#include <QApplication>
#include <iostream>

#include "window.hpp"

int main(int argc, char** argv) try {
  const QApplication application(argc, argv);
  if (argc != 2) {
    std::cerr << "usage: sample-qt CONFIG\n";
    return 2;
  }
  Window window(parley::load_config(argv[1]));
  window.show();
  return QApplication::exec();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
