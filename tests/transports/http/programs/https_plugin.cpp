// A plugin that dials, for the stress suite's plugin host.
#include <parley/parley.hpp>

extern "C" bool use_parley(const char* url) {
  static const parley::Client until_unloaded = parley::connect(parley::dial(url));
  return until_unloaded.tools().call("echo").text() == "ok";
}
