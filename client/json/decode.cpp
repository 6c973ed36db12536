// The parts of reading a struct that do not depend on its type.
#include <algorithm>

#include "client/base/deep_work.hpp"
#include "client/json/words.hpp"
#include "parley/fields.hpp"

namespace parley::detail {

std::string Place::pointer() const {
  std::vector<const Place*> steps;
  for (const Place* step = this; step->parent != nullptr; step = step->parent) steps.push_back(step);
  std::ranges::reverse(steps);
  std::string text;
  for (const Place* step : steps) text += pointer_to({}, step->index ? std::to_string(*step->index) : step->key);
  return text;
}

bool Decoder::fail(const Place& place, std::string message) {
  violation_ = {place.pointer(), std::move(message)};
  return false;
}

bool Decoder::mismatch(const Place& place, std::string_view expected, const Json& found) {
  return fail(place, internal::expectation(expected, found));
}

bool Decoder::explain_tags(const Json& json, std::span<const TagCheck> alternatives, const Place& place) {
  // The protocol's unions end in an alternative that takes any tag.
  if (tolerate_) return false;
  const auto has_wrong_tag = [](const TagCheck& tags) { return tags.matches == false; };
  const auto first = std::ranges::find_if(alternatives, has_wrong_tag);
  if (!json.is_object() || first == alternatives.end()) return false;
  Json valid = Json::array();
  for (const TagCheck& tags : alternatives) {
    if (tags.matches == true) return false;
    if (has_wrong_tag(tags) && tags.wrong_name == first->wrong_name) valid.push_back(tags.wrong_text);
  }
  const Place tag{&place, first->wrong_name};
  if (!json.contains(tag.key)) return fail(tag, "is missing, and must be one of " + valid.dump());
  return mismatch(tag, "one of " + valid.dump(), json[tag.key]);
}

void Decoder::refuse_list() const { throw LimitError("the entries of a value", "list_bytes", list_bytes_); }

bool Decoder::tolerated() {
  if (tolerate_) tolerate_(violation_);
  return static_cast<bool>(tolerate_);
}

bool Decoder::holds_only_a_tag(const Json& object) {
  return std::ranges::count_if(object.members(), [](const Json::Member& each) { return !each.value.is_null(); }) <= 1;
}

void Decoder::check_stack() const { stack_->check(); }

bool Decoder::read_outermost(const std::function<bool()>& read, const Place& place) {
  const std::size_t spent_before = spent_;
  const bool essential_before = essential_;
  bool ok = false;
  const auto attempt = [&](const internal::StackLimit& stack) {
    stack_ = &stack;
    spent_ = spent_before;
    essential_ = essential_before;
    ok = read();
  };
  try {
    internal::run_deep_work(attempt);
  } catch (const internal::OutOfStack&) {
    ok = fail(place, "is nested too deeply");
  } catch (...) {
    stack_ = nullptr;
    throw;
  }
  stack_ = nullptr;
  return ok;
}

}  // namespace parley::detail
