#include "cli/run_file.hpp"

#include <algorithm>
#include <array>

#include "cli/files.hpp"
#include "cli/text.hpp"
#include "cli/values.hpp"
#include "parley/schema.hpp"
#include "parley/schema_lint.hpp"

namespace parley::cli {
namespace {

constexpr std::array verbs{"call", "read", "prompt", "request", "require"};

void allow_only(const Json& object, const std::vector<std::string>& keys) {
  if (!object.is_object()) throw UsageError("it must be an object, not " + std::string(describe(object.type())));
  for (const auto& member : object.members()) {
    if (std::ranges::find(keys, member.key) != keys.end()) continue;
    const std::string hint = suggestion(member.key, keys);
    throw UsageError(brief(member.key) + " is not a key here." +
                     (hint.empty() ? " Use " + brief(Json::array(keys)) : hint));
  }
}

void must_be(const Json& object, const std::string& key, bool fits, const std::string& expected) {
  if (object.contains(key) && !fits)
    throw UsageError(brief(key) + " must be " + expected + ", not " + brief(object[key]));
}

Json as_list(const Json& value) { return value.is_array() ? value : Json::array({value}); }

void check_schema(const Json& schema) {
  std::vector<Violation> faults = Schema(schema).problems();
  if (faults.empty()) faults = ineffective_keywords(schema);
  if (!faults.empty()) throw UsageError("/schema" + faults.front().pointer + ' ' + faults.front().message);
}

/// Everything holds an empty string, and every result matches an empty object.
void refuse_what_cannot_fail(const Json& expect) {
  const Json parts = as_list(expect["contains"]);
  if (parts.empty() || std::ranges::count(parts, Json("")) != 0)
    throw UsageError("\"contains\" is empty, so it cannot fail");
  if (expect["result"] == Json()) throw UsageError("\"result\" is empty, so it cannot fail");
  const Json* inner = expect["result"].find("isError");
  if (inner != nullptr && expect.contains("isError") && *inner != expect["isError"])
    throw UsageError("\"isError\" and the one in \"result\" disagree");
}

Json checked_expectations(const Json& expect) {
  allow_only(expect, {"isError", "text", "contains", "structured", "result", "schema", "error"});
  must_be(expect, "isError", expect["isError"].is_bool(), "true or false");
  must_be(expect, "text", expect["text"].is_string(), "a string");
  must_be(expect, "contains", std::ranges::all_of(as_list(expect["contains"]), &Json::is_string),
          "a string or a list of them");
  must_be(expect, "result", expect["result"].is_object(), "an object");
  const Json& error = expect["error"];
  must_be(expect, "error", error.is_string() || error.is_integer() || error.is_object(), "a kind, a code or an object");
  if (expect.contains("error") && expect.size() > 1)
    throw UsageError("a step that gives an \"error\" gives nothing else");
  refuse_what_cannot_fail(expect);
  if (expect.contains("schema")) check_schema(expect["schema"]);
  return expect;
}

Step read_step(const Json& json) {
  allow_only(json, {"name", "call", "read", "prompt", "request", "require", "arguments", "timeout", "expect"});
  const auto present = [&](const char* verb) { return json.contains(verb); };
  if (std::ranges::count_if(verbs, present) != 1)
    throw UsageError("it needs exactly one of " + Json::array(verbs).dump());
  const auto* verb = std::ranges::find_if(verbs, present);
  must_be(json, *verb, json[*verb].is_string(), "a string");
  must_be(json, "name", json["name"].is_string(), "a string");
  must_be(json, "arguments", json["arguments"].is_object(), "an object");

  Step step{.verb = static_cast<Step::Verb>(verb - verbs.begin()), .subject = std::string(json[*verb].as_string())};
  step.name = json["name"].string_or(*verb + (' ' + step.subject));
  must_be(json, "arguments", step.verb != Step::Verb::read && step.verb != Step::Verb::require,
          "left out of this step");
  if (json.contains("arguments")) step.arguments = json["arguments"];
  if (const Json* timeout = json.find("timeout"))
    step.timeout = parse_duration(std::string(timeout->string_or(timeout->dump())));
  if (json.contains("expect")) step.expect = reading("expect", [&] { return checked_expectations(json["expect"]); });
  return step;
}

/// Where `actual` first departs from `expected`. An object may have further members; an array may not.
std::optional<std::string> first_mismatch(const Json& expected, const Json* actual, const std::string& pointer) {
  if (actual == nullptr) return pointer + " is missing; expected " + brief(expected);
  const bool same_shape = expected.type() == actual->type() &&
                          (expected.is_object() || (expected.is_array() && expected.size() == actual->size()));
  if (!same_shape && expected != *actual) return pointer + " is " + brief(*actual) + "; expected " + brief(expected);
  for (const auto& [key, value] : expected.members())
    if (auto found = first_mismatch(value, actual->find(key), pointer_to(pointer, key))) return found;
  for (std::size_t index = 0; expected.is_array() && index < expected.size(); ++index)
    if (auto found = first_mismatch(expected[index], &(*actual)[index], pointer_to(pointer, std::to_string(index))))
      return found;
  return std::nullopt;
}

std::vector<std::string> unmet_error(const Json* wanted, const StepOutcome& outcome) {
  if (!outcome.error) return {"it succeeded; expected the error " + brief(*wanted)};
  const std::string message((*outcome.error)["message"].string_or({}));
  if (wanted == nullptr) return {message};
  const Json fields = wanted->is_object() ? *wanted : Json{{wanted->is_string() ? "kind" : "code", *wanted}};
  if (const auto found = first_mismatch(fields, &*outcome.error, "error")) return {*found + " (" + message + ")"};
  return {};
}

}  // namespace

std::vector<Step> parse_run_file(std::string_view text) {
  const Json file = Json::parse(text, {.relaxed = true, .unique_keys = true});
  if (!file.is_array()) {
    allow_only(file, {"parleyRun", "steps"});
    must_be(file, "parleyRun", file["parleyRun"] == 1, "1, the format that this Parley reads");
  }
  const Json& list = file.is_array() ? file : file["steps"];
  if (!list.is_array() || list.empty()) throw UsageError("it needs \"steps\", an array with at least one step");
  std::vector<Step> steps;
  for (const Json& step : list)
    steps.push_back(reading("step " + std::to_string(steps.size() + 1), [&] { return read_step(step); }));
  return steps;
}

std::vector<std::string> unmet_expectations(const Json& expect, const StepOutcome& outcome) {
  if (outcome.error || expect.contains("error")) return unmet_error(expect.find("error"), outcome);
  const Json& result = outcome.result;
  const bool error_wanted = expect["isError"] == true || expect["result"]["isError"] == true;
  if ((result["isError"] == true) != error_wanted)
    return {(error_wanted ? "the tool reported no error: " : "the tool reported an error: ") + brief(outcome.text)};

  std::vector<std::string> unmet;
  const auto compare = [&](const char* key, const Json* actual) {
    if (const auto found = expect.contains(key) ? first_mismatch(expect[key], actual, key) : std::nullopt)
      unmet.push_back(*found);
  };
  const Json text = outcome.text;
  compare("text", &text);
  compare("structured", result.find("structuredContent"));
  compare("result", &result);
  for (const Json& part : as_list(expect["contains"]))
    if (part.is_string() && outcome.text.find(part.as_string()) == std::string::npos)
      unmet.push_back("text is " + brief(text) + "; expected it to contain " + brief(part));
  if (expect.contains("schema") && !result.contains("structuredContent")) {
    unmet.emplace_back("structured is missing; expected it to fit the schema");
  } else if (expect.contains("schema")) {
    const Verdict verdict = Schema(expect["schema"]).validate(result["structuredContent"]);
    if (verdict.status == Verdict::Status::unchecked)
      unmet.push_back("the schema could not be checked: " + verdict.reason);
    for (const auto& [pointer, message] : verdict.violations)
      unmet.push_back(("structured" + pointer + ' ').append(message));
  }
  return unmet;
}

}  // namespace parley::cli
