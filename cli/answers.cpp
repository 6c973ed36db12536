#include "cli/answers.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/values.hpp"
#include "parley/fields.hpp"

namespace parley::cli {

void Answers::replace(const std::vector<std::string>& words) {
  const std::lock_guard lock(mutex_);
  in_order_.clear();
  assignments_.clear();
  for (const std::string& word : words) {
    if (std::ranges::count(names(ElicitAction{}), word) != 0) {
      in_order_.push_back({from_json<ElicitAction>(word)});
    } else if (word.starts_with('{')) {
      in_order_.push_back(ElicitResult::accept(reading("--answer", [&] { return parse_object(word); })));
    } else if (word.find('=') != std::string::npos && !word.starts_with('=')) {
      assignments_.push_back(word);
    } else {
      throw UsageError("--answer takes KEY=VALUE, a JSON object, accept, decline or cancel");
    }
  }
}

std::optional<ElicitResult> Answers::next(const Json& form) {
  const std::lock_guard lock(mutex_);
  if (!in_order_.empty()) {
    const ElicitResult answer = in_order_.front();
    in_order_.pop_front();
    return answer;
  }
  std::vector<std::string> fields;
  for (const auto& member : form["properties"].members()) fields.emplace_back(member.key);
  std::vector<std::string> fitting;
  for (const std::string& word : assignments_) {
    const std::string key = word.substr(0, word.find('='));
    if (form["properties"].contains(key)) {
      fitting.push_back(word);
    } else if (const std::string hint = suggestion(key, fields); !hint.empty()) {
      warn("the form has no field " + brief(key) + "." + hint);
    }
  }
  if (fitting.empty()) return std::nullopt;
  return ElicitResult::accept(with_assignments({}, fitting, form));
}

}  // namespace parley::cli
