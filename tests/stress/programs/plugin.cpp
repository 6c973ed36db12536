// A plugin with Parley inside, which exports one function.
#include <parley/hub.hpp>
#include <parley/parley.hpp>

extern "C" bool use_parley(const char* server) {
  static const parley::Client until_unloaded = parley::connect(parley::spawn(server));
  const parley::Hub hub({{"one", parley::spawn(server)}});
  hub.wait();

  int reports = 0;
  bool ended = false;
  {
    const parley::Client client = parley::connect(parley::spawn(server));
    client.tools().call("flood", {}, {.on_progress = [&](const parley::Progress& /*step*/) { ++reports; }});
    client.tools().call_async("stall").then([&](const auto& /*outcome*/) { ended = true; });
  }
  return reports == 100 && ended && until_unloaded.connected();
}
