#include "toolkit/run/expectations.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "parley/schema.hpp"
#include "parley/schema_lint.hpp"
#include "toolkit/run/form.hpp"
#include "toolkit/run/matching.hpp"

namespace parley::internal::run {
namespace {

void check_schema(const Json& schema) {
  std::vector<Violation> faults = Schema(schema).problems();
  if (faults.empty()) faults = ineffective_keywords(schema);
  if (!faults.empty()) throw UsageError(concat("/schema", faults.front().pointer, " ", faults.front().message));
}

/// Everything holds an empty string, and every result matches an empty object.
void refuse_what_cannot_fail(const Json& expect) {
  const Json parts = as_list(expect["contains"]);
  if (parts.empty() || std::ranges::count(parts, Json("")) != 0)
    throw UsageError(R"("contains" is empty, so it cannot fail)");
  if (expect["result"] == Json()) throw UsageError(R"("result" is empty, so it cannot fail)");
  const Json* inner = expect["result"].find("isError");
  if (inner != nullptr && expect.contains("isError") && *inner != expect["isError"])
    throw UsageError(R"("isError" and the one in "result" disagree)");
}

void check_alternatives(const Json& expect) {
  const Json& choices = expect["anyOf"];
  must_be(expect, "anyOf", choices.is_array() && !choices.empty(), "an array of expectations");
  if (expect.size() > 1) throw UsageError(R"(beside "anyOf" there can only be "notifications")");
  for (const Json& choice : choices) {
    if (choice.contains("notifications")) throw UsageError(R"("notifications" goes beside "anyOf", not in it)");
    within("anyOf", [&] { check_expectations(choice, Format::two); });
  }
}

std::vector<std::string> unmet_alternatives(const Json& choices, const Response& response, const Variables& variables) {
  std::vector<std::string> reasons;
  for (const Json& choice : choices) {
    const std::vector<std::string> unmet = unmet_expectations(choice, response, variables);
    if (unmet.empty()) return {};
    if (std::ranges::count(reasons, unmet.front()) == 0) reasons.push_back(unmet.front());
  }
  if (response.error) reasons = {as_text((*response.error)["message"])};
  return {"none of \"anyOf\" holds: " + join(reasons, " | ")};
}

std::vector<std::string> unmet_error(const Json* wanted, const Response& response, const Variables& variables) {
  if (!response.error) return {"it succeeded; expected the error " + brief(*wanted)};
  const std::string message = as_text((*response.error)["message"]);
  if (wanted == nullptr) return {message};
  const Json fields = wanted->is_object() ? *wanted : Json{{wanted->is_string() ? "kind" : "code", *wanted}};
  if (const auto found = first_mismatch(fields, &*response.error, "error", variables))
    return {concat(*found, " (", message, ")")};
  return {};
}

std::vector<std::string> unmet_schema(const Json& schema, const Json* structured) {
  if (structured == nullptr) return {"structured is missing; expected it to fit the schema"};
  const Verdict verdict = Schema(schema).validate(*structured);
  if (verdict.status == Verdict::Status::unchecked) return {"the schema could not be checked: " + verdict.reason};
  std::vector<std::string> unmet;
  unmet.reserve(verdict.violations.size());
  for (const auto& [pointer, message] : verdict.violations)
    unmet.push_back(concat("structured", pointer, " ", message));
  return unmet;
}

}  // namespace

void check_expectations(const Json& expect, Format format) {
  allow_only(expect, {"isError", "text", "contains", "structured", "result", "schema", "error"}, format,
             {"matches", "anyOf", "notifications"});
  if (expect.contains("anyOf")) {
    check_alternatives(expect);
    return;
  }
  must_be(expect, "isError", expect["isError"].is_bool(), "true or false");
  must_be(expect, "text", expect["text"].is_string(), "a string");
  must_be(expect, "contains", std::ranges::all_of(as_list(expect["contains"]), &Json::is_string),
          "a string or a list of them");
  must_be(expect, "result", expect["result"].is_object(), "an object");
  const Json& error = expect["error"];
  must_be(expect, "error", error.is_string() || error.is_integer() || error.is_object(), "a kind, a code or an object");
  if (expect.contains("error") && expect.size() > 1)
    throw UsageError(R"(a step that gives an "error" gives nothing else)");
  refuse_what_cannot_fail(expect);
  if (expect.contains("schema")) check_schema(expect["schema"]);
  if (format == Format::one) return;
  if (expect.contains("matches")) within("matches", [&] { check_regex(expect["matches"]); });
  for (const char* key : {"structured", "result", "error"}) within(key, [&] { check_matchers(expect[key]); });
}

Json without_schemas(Json expect) {
  Json choices = Json::array();
  for (const Json& choice : expect["anyOf"]) choices.push_back(without_schemas(choice));
  return expect.erase("schema").set("anyOf", choices);
}

std::vector<std::string> unmet_expectations(const Json& expect, const Response& response, const Variables& variables) {
  if (const Json* choices = expect.find("anyOf")) return unmet_alternatives(*choices, response, variables);
  if (response.error || expect.contains("error")) return unmet_error(expect.find("error"), response, variables);
  const Json& result = response.result;
  const bool error_wanted = expect["isError"] == true || expect["result"]["isError"] == true;
  if ((result["isError"] == true) != error_wanted)
    return {(error_wanted ? "the tool reported no error: " : "the tool reported an error: ") + brief(response.text)};

  std::vector<std::string> unmet;
  const auto compare = [&](const Json& expected, const Json* actual, const char* place, const Variables& known) {
    if (const auto found = first_mismatch(expected, actual, place, known)) unmet.push_back(*found);
  };
  const Json text = response.text;
  const Json* structured = result.find("structuredContent");
  if (const Json* whole = expect.find("text"))
    compare(variables.text(whole->as_string()), &text, "text", Variables(Format::one));
  if (const Json* expected = expect.find("structured")) compare(*expected, structured, "structured", variables);
  if (const Json* expected = expect.find("result")) compare(*expected, &result, "result", variables);
  if (const Json* source = expect.find("matches")) compare({{"$matches", *source}}, &text, "text", variables);
  for (const Json& source : expect.contains("contains") ? as_list(expect["contains"]) : Json::array()) {
    const std::string part = variables.text(source.as_string());
    if (response.text.find(part) == std::string::npos)
      unmet.push_back(concat("text is ", brief(text), "; expected it to contain ", brief(part)));
  }
  if (const Json* schema = expect.find("schema"))
    std::ranges::move(unmet_schema(*schema, structured), std::back_inserter(unmet));
  return unmet;
}

}  // namespace parley::internal::run
