#include <algorithm>

#include "toolkit/run/player.hpp"

namespace parley {

Json StepReport::json() const {
  Json json = {{"name", name}, {"passed", status == Status::passed}, {"failures", Json::array(failures)}};
  if (status == Status::skipped) return json.set("skipped", skipped_because);
  if (attempts > 1) json.set("attempts", attempts);
  if (!stderr_text.empty()) json.set("stderr", stderr_text);
  return error ? json.set("error", *error) : json.set("result", result);
}

std::size_t RunReport::count(StepReport::Status status) const {
  return static_cast<std::size_t>(std::ranges::count(steps, status, &StepReport::status));
}

RunReport run(const Endpoint& endpoint, const Scenario& scenario, const RunOptions& options) {
  const internal::run::Setup setup(endpoint, scenario, options);
  internal::run::Connection connection(setup);
  if (options.on_connected) options.on_connected(connection.client());
  internal::run::Player player(setup, connection, options);
  player.start(1);
  RunReport report;
  for (const internal::run::Step& step : setup.plan.steps) {
    report.steps.push_back(redacted(player.play(step), setup));
    if (options.on_step) options.on_step(report.steps.back());
  }
  return report;
}

}  // namespace parley
