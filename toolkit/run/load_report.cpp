#include "toolkit/run/load_report.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "client/base/ascii.hpp"
#include "client/base/doubles.hpp"
#include "client/base/text.hpp"
#include "parley/user_input.hpp"

namespace parley::internal::run {
namespace {

using Measure = Threshold::Measure;

/// With the four digits or so that a measurement is good for.
std::string rounded(double value) {
  constexpr int digits = 4;
  std::array<char, 32> text{};
  if (value >= 1000 && value < 1e15) return std::to_string(std::llround(value));
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, digits).ptr};
}

/// The number that is the whole of this text, if it is from zero to `most`.
std::optional<double> number_up_to(std::string_view text, double most) {
  const auto [value, rest] = leading_double(text);
  if (!text.empty() && rest.empty() && value >= 0 && value <= most) return value;
  return std::nullopt;
}

void add_slow_steps(const LoadReport& report, const Threshold& threshold, std::vector<std::string>& breaches) {
  const std::string name = threshold.percentile == 100 ? "max" : "p" + rounded(threshold.percentile);
  for (const StepLoad& step : report.steps) {
    const double seconds = step.percentile(threshold.percentile);
    if (seconds <= threshold.limit) continue;
    breaches.push_back(concat(name, " of ", in_quotes(step.name), " is ", rounded(seconds * 1000), " ms; the limit is ",
                              rounded(threshold.limit * 1000), " ms"));
  }
}

void add_failed_share(const LoadReport& report, double limit, std::vector<std::string>& breaches) {
  std::size_t bad = 0;
  std::size_t all = 0;
  for (const StepLoad& step : report.steps) {
    bad += step.failed + step.skipped;
    all += step.failed + step.skipped + step.passed;
  }
  if (static_cast<double>(bad) / static_cast<double>(all) <= limit) return;
  breaches.push_back(concat(std::to_string(bad), " of ", std::to_string(all),
                            " steps failed or were skipped; the limit is ", rounded(limit * 100), "%"));
}

}  // namespace

std::vector<std::string> breaches_of(const LoadReport& report, std::vector<Threshold> thresholds) {
  if (std::ranges::count(thresholds, Measure::failed, &Threshold::measure) == 0)
    thresholds.push_back({Measure::failed, 0});
  std::vector<std::string> breaches;
  for (const Threshold& threshold : thresholds) {
    if (threshold.measure == Measure::latency) add_slow_steps(report, threshold, breaches);
    if (threshold.measure == Measure::failed) add_failed_share(report, threshold.limit, breaches);
    if (threshold.measure == Measure::rate && report.rate() < threshold.limit) {
      breaches.push_back(concat("the rate is ", rounded(report.rate()), " steps a second; it must be at least ",
                                rounded(threshold.limit)));
    }
  }
  return breaches;
}

}  // namespace parley::internal::run

namespace parley {

Threshold Threshold::parse(std::string_view text) {
  using internal::run::number_up_to;
  const std::size_t equals = text.find('=');
  const std::string name = internal::lower_case(text.substr(0, equals));
  const std::string_view value = equals == std::string_view::npos ? "" : text.substr(equals + 1);
  if (name == "failed" && (value == "0" || value.ends_with('%'))) {
    if (const auto percent = number_up_to(value.substr(0, value.find('%')), 100))
      return {Measure::failed, *percent / 100};
  } else if (name == "rate") {
    if (const auto rate = number_up_to(value, std::numeric_limits<double>::max())) return {Measure::rate, *rate};
  } else if (name == "max" || name.starts_with('p')) {
    if (const auto percent = name == "max" ? 100 : number_up_to(std::string_view(name).substr(1), 100);
        percent && !value.empty())
      return {Measure::latency, std::chrono::duration<double>(parse_duration(value)).count(), *percent};
  }
  throw UsageError(internal::in_quotes(text) + " is not a threshold such as p95=200ms, max=2s, failed=1% or rate=500");
}

double StepLoad::percentile(double percent) const {
  if (seconds.empty()) return 0;
  const auto count = static_cast<double>(seconds.size());
  return seconds[static_cast<std::size_t>(std::clamp(std::ceil(percent * count / 100), 1.0, count)) - 1];
}

double LoadReport::rate() const {
  std::size_t made = 0;
  for (const StepLoad& step : steps) made += step.passed + step.failed;
  return seconds > 0 ? static_cast<double>(made) / seconds : 0;
}

Json LoadReport::json() const {
  Json rows = Json::array();
  for (const StepLoad& step : steps) {
    const Json times = {{"p50", step.percentile(50)},
                        {"p95", step.percentile(95)},
                        {"p99", step.percentile(99)},
                        {"max", step.percentile(100)}};
    Json row = {{"name", step.name},
                {"passed", step.passed},
                {"failed", step.failed},
                {"skipped", step.skipped},
                {"seconds", times}};
    if (step.first_failure) row.set("firstFailure", step.first_failure->json());
    rows.push_back(row);
  }
  return {{"passed", passed()},
          {"seconds", seconds},
          {"rate", rate()},
          {"breaches", Json::array(breaches)},
          {"steps", rows}};
}

}  // namespace parley
