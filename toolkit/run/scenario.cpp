#include "parley/scenario.hpp"

#include "parley/files.hpp"
#include "toolkit/run/form.hpp"

namespace parley {

Scenario::Scenario(Json file)
    : plan_(std::make_shared<internal::run::Plan>(internal::run::read_plan(std::move(file)))) {}

Scenario Scenario::parse(std::string_view text) {
  return Scenario(Json::parse(text, {.relaxed = true, .unique_keys = true}));
}

Scenario Scenario::load(const std::string& path) {
  const std::string text = read_whole_file(path);
  return internal::run::within(path, [&] { return parse(text); });
}

void Scenario::save(const std::string& path) const { replace_file(path, dump()); }

Json Scenario::json() const { return plan_->file; }

std::string Scenario::dump() const { return plan_->file.dump({.indent = 2}) + '\n'; }

}  // namespace parley
