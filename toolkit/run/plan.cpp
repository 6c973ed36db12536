#include "toolkit/run/plan.hpp"

#include <algorithm>
#include <array>

#include "client/base/text.hpp"
#include "parley/user_input.hpp"
#include "toolkit/run/captures.hpp"
#include "toolkit/run/form.hpp"
#include "toolkit/run/matching.hpp"

namespace parley::internal::run {
namespace {

/// In the order of `Step::Verb`.
constexpr std::array verb_names{"call", "read", "prompt", "request", "require", "together"};

Duration read_time(const Json& object, const char* key) {
  return within(key, [&] { return parse_duration(as_text(object[key])); });
}

Retry read_retry(const Json& step) {
  constexpr Duration usual_interval(100);  // Soon enough for a test, and no load for a server.
  const Json& retry = step["retry"];
  if (!retry.is_object()) return {read_time(step, "retry"), usual_interval};
  return within("retry", [&] {
    allow_only(retry, {"for", "every"});
    if (!retry.contains("for")) throw UsageError(R"(it needs "for", the time after which to give up)");
    return Retry{read_time(retry, "for"), retry.contains("every") ? read_time(retry, "every") : usual_interval};
  });
}

void read_checks(const Json& json, Step& step) {
  const Json& check = json["check"];
  must_be(json, "check", check.is_bool() || check.is_object(),
          R"(true, false or an object such as {"arguments": false})");
  must_be(json, "check", step.verb == Step::Verb::call, "left out of a step that calls no tool");
  const Json parts = check.is_bool() ? Json{{"arguments", check}, {"result", check}} : check;
  within("check", [&] {
    allow_only(parts, {"arguments", "result"});
    for (const auto& [key, value] : parts.members()) must_be(parts, key, value.is_bool(), "true or false");
  });
  if (const Json* wanted = parts.find("arguments")) step.check_arguments = wanted->as_bool();
  if (const Json* wanted = parts.find("result")) step.check_result = wanted->as_bool();
}

Json read_answers(const Json& json) {
  const auto is_answer = [](const Json& each) {
    return each.is_object() || each == "accept" || each == "decline" || each == "cancel";
  };
  const Json& answers = json["answers"];
  must_be(json, "answers", answers.is_array() && !answers.empty() && std::ranges::all_of(answers, is_answer),
          R"(an array in which each is a form's values, "accept", "decline" or "cancel")");
  return answers;
}

void check_notification(const Json& notification) {
  allow_only(notification, {"method", "params"});
  if (notification["method"].string_or("").empty()) throw UsageError(R"(each needs a "method")");
  must_be(notification, "params", notification["params"].is_object(), "an object");
  check_matchers(notification["params"]);
  if (notification["method"] == "notifications/resources/updated" && !notification["params"]["uri"].is_string())
    throw UsageError(R"(an update needs "params": {"uri": ...}, the resource to subscribe to)");
}

void read_expect(Json expect, Format format, Step& step) {
  if (format == Format::two && expect.contains("notifications")) {
    const Json& list = expect["notifications"];
    must_be(expect, "notifications", list.is_array() && !list.empty(), "an array with at least one notification");
    for (const Json& each : list) {
      step.notifications.push_back(each.is_string() ? Json{{"method", each}} : each);
      within("notifications", [&] { check_notification(step.notifications[step.notifications.size() - 1]); });
    }
    expect.erase("notifications");
  }
  check_expectations(expect, format);
  step.expect = expect;
}

Step read_step(const Json& json, Format format);

void read_together(const Json& json, Step& step) {
  allow_only(json, {"name", "together"});
  const Json& list = json["together"];
  must_be(json, "together", list.is_array() && !list.empty(), "an array with at least one step");
  for (const Json& member : list) {
    step.together.push_back(within("together " + std::to_string(step.together.size() + 1), [&] {
      Step inner = read_step(member, Format::two);
      if (inner.verb == Step::Verb::together || inner.verb == Step::Verb::require || inner.retry ||
          !inner.answers.empty() || !inner.notifications.empty())
        throw UsageError("it must be one request, without retry, answers or notifications");
      return inner;
    }));
    step.needs.insert(step.together.back().needs.begin(), step.together.back().needs.end());
  }
  step.name = json["name"].string_or(concat(std::to_string(list.size()), " at once: ", step.together.front().name));
}

Step read_step(const Json& json, Format format) {
  allow_only(json, {"name", "call", "read", "prompt", "request", "require", "arguments", "timeout", "expect"}, format,
             {"together", "capture", "answers", "retry", "check"});
  const auto present = [&](const char* verb) { return json.contains(verb); };
  if (std::ranges::count_if(verb_names, present) != 1) throw UsageError("it needs exactly one of " + join(verb_names));
  const auto* verb = std::ranges::find_if(verb_names, present);
  must_be(json, "name", json["name"].is_string(), "a string");
  Step step{.verb = static_cast<Step::Verb>(verb - verb_names.begin())};
  if (step.verb == Step::Verb::together) {
    read_together(json, step);
    return step;
  }

  must_be(json, *verb, json[*verb].is_string(), "a string");
  must_be(json, "arguments", json["arguments"].is_object(), "an object");
  must_be(json, "arguments", step.verb != Step::Verb::read && step.verb != Step::Verb::require,
          "left out of this step");
  must_be(json, "capture", json["capture"].is_object(), "an object of names and JSON Pointers");
  step.subject = json[*verb].as_string();
  step.name = json["name"].string_or(concat(*verb, " ", step.subject));
  step.captures = read_captures(json["capture"]);
  if (json.contains("arguments")) step.arguments = json["arguments"];
  if (json.contains("timeout")) step.timeout = read_time(json, "timeout");
  if (json.contains("expect")) within("expect", [&] { read_expect(json["expect"], format, step); });
  if (json.contains("answers")) step.answers = read_answers(json);
  if (json.contains("retry")) step.retry = read_retry(json);
  if (json.contains("check")) read_checks(json, step);
  if (format == Format::two) {
    step.needs = variables_in(Json::array({step.subject, step.arguments, without_schemas(step.expect),
                                           step.notifications, step.answers, json["capture"]}));
  }
  return step;
}

/// Notes the environment's variables among these, and demands that the others are `defined`.
void resolve(const std::set<std::string>& names, const std::set<std::string>& defined, Plan& plan) {
  for (const std::string& name : names) {
    if (name.starts_with(environment_prefix) && name != environment_prefix) {
      plan.environment.insert(name.substr(environment_prefix.size()));
    } else if (!defined.contains(name)) {
      const std::string hint = suggestion(name, {defined.begin(), defined.end()});
      throw UsageError(concat("no earlier step captures ", brief(name), ".",
                              hint.empty() ? " Write ${env:NAME} for the environment, or $${ for a literal ${" : hint));
    }
  }
}

void read_settings(const Json& file, Plan& plan) {
  const Json& format = file["parleyRun"];
  must_be(file, "parleyRun", format == 1 || format == 2, "1 or 2, the formats that this Parley reads");
  if (format == 2) plan.format = Format::two;
  allow_only(file, {"$schema", "parleyRun", "steps"}, plan.format, {"roots", "onCrash"});
  must_be(file, "$schema", file["$schema"].is_string(), "a string");
  must_be(file, "onCrash", file["onCrash"] == "skip" || file["onCrash"] == "restart", R"("skip" or "restart")");
  if (file["onCrash"] == "restart") plan.on_crash = OnCrash::restart;
  const Json& roots = file["roots"];
  const auto is_root = [](const Json& root) { return !root.string_or("").empty(); };
  must_be(file, "roots", roots.is_array() && std::ranges::all_of(roots, is_root), "an array of paths or file:// URIs");
  if (file.contains("roots")) plan.roots = from_json<std::vector<std::string>>(roots);
  within("roots", [&] { resolve(variables_in(roots), {}, plan); });
}

}  // namespace

Plan read_plan(Json file) {
  Plan plan{.file = std::move(file)};
  if (!plan.file.is_array()) read_settings(plan.file, plan);
  const Json& list = plan.file.is_array() ? plan.file : plan.file["steps"];
  if (!list.is_array() || list.empty()) throw UsageError(R"(it needs "steps", an array with at least one step)");
  std::set<std::string> defined{std::string(repeat_variable)};
  for (const Json& json : list) {
    within("step " + std::to_string(plan.steps.size() + 1), [&] {
      const Step& step = plan.steps.emplace_back(read_step(json, plan.format));
      resolve(step.needs, defined, plan);
      for (const Step& part : parts_of(step))
        for (const Capture& capture : part.captures) defined.insert(capture.variable);
    });
  }
  return plan;
}

}  // namespace parley::internal::run
