#include "parley/check_extensions.hpp"

#include "client/base/text.hpp"
#include "parley/events.hpp"
#include "parley/schema.hpp"
#include "parley/skills.hpp"

namespace parley {
namespace {

using internal::concat;
using internal::in_quotes;

class ExtensionAudit {
 public:
  ExtensionAudit(const Client& client, const CheckOptions& options)
      : client_(client),
        declared_(client.capabilities()),
        call_{.timeout = options.timeout, .stop = options.stop, .bypass_cache = true},
        reads_left_(options.max_items) {}

  std::vector<Finding> run() {
    if (const Skills skills(client_, {.allow_dynamic = true}); skills) audit_skills(skills);
    if (const Events events(client_); events) audit_events(events);
    return std::move(findings_);
  }

 private:
  void add(std::string_view rule, std::string_view subject, std::string message, Severity severity = Severity::error) {
    const Secrets secrets = client_.secrets();
    findings_.push_back({.rule = std::string(rule),
                         .message = secrets.redact(message),
                         .severity = severity,
                         .id = secrets.redact(concat(rule, ":", subject))});
  }

  /// Returns whether the request succeeded. A failure becomes a finding.
  bool attempt(const ExtensionMethod& method, std::string_view subject, const std::function<void()>& request) {
    try {
      request();
      return true;
    } catch (const SkillError& error) {
      // The specification only advises against a large skill.
      add("invalid_skill", subject, error.what(),
          error.fault() == SkillFault::too_large ? Severity::warning : Severity::error);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::cancelled || error.kind() == ErrorKind::authorization) throw;
      const auto* refusal = dynamic_cast<const RpcError*>(&error);
      if (refusal != nullptr && refusal->code() == rpc_code::method_not_found) {
        add("declared_but_not_served", method.name,
            concat(method.capability, " is declared, but ", method.name, " is not served"));
      } else {
        add("request_failed", subject, concat(method.name, " failed: ", error.what()));
      }
    }
    return false;
  }

  void audit_skills(const Skills& skills) {
    if (!declared_.declares("resources"))
      add("invalid_skill", "capabilities", "a server that declares skills must declare resources too");
    std::vector<Skill> listed;
    attempt(skill_methods::list, skill_methods::list.name, [&] { listed = skills.list(call_); });
    for (const Skill& skill : listed) {
      if (audit_skill(skills, skill)) continue;
      add("not_tried", "skills", "some files of skills were not read, because of max_items", Severity::note);
      return;
    }
  }

  /// Returns false once as many files have been read as may be.
  bool audit_skill(const Skills& skills, const Skill& skill) {
    const std::string subject = concat("skills.", skill.uri);
    std::vector<std::string> uris{skill.uri};
    for (const SkillFile& file : skill.manifest.files)
      if (file.uri != skill.uri) uris.push_back(file.uri);
    for (const std::string& uri : uris) {
      if (reads_left_ == 0) return false;
      --reads_left_;
      if (!attempt(skill_methods::read, subject, [&] { skills.read(skill, uri, call_); })) break;
    }
    attempt(skill_methods::get, subject, [&] {
      if (const Skill got = skills.get(skill.uri, call_);
          got.fingerprint() != skill.fingerprint() || got.front_matter != skill.front_matter)
        add("invalid_skill", subject, concat("skills/get and skills/list disagree about ", in_quotes(skill.uri)));
    });
    if (declared_.declares(skill_methods::directory.capability))
      attempt(skill_methods::directory, subject,
              [&] { skills.directory(skill.uri.substr(0, skill.uri.rfind('/')), call_); });
    return true;
  }

  void audit_events(const Events& events) {
    std::vector<EventType> types;
    attempt(event_methods::list, event_methods::list.name, [&] { types = events.list(call_); });
    for (const EventType& type : types) {
      const std::string subject = concat("events.", type.name);
      if (type.delivery.empty())
        add("invalid_result", subject, concat("event ", in_quotes(type.name), " has no delivery"));
      inspect(type, "input", type.input_schema);
      inspect(type, "payload", type.payload_schema);
    }
    if (declared_.declares(event_methods::list_changed.capability))
      attempt({.name = "subscriptions/listen", .capability = event_methods::list_changed.capability}, "events",
              [&] { events.watch([] {}, {.call = call_}).reset(); });
  }

  void inspect(const EventType& type, std::string_view flow, const Json& schema) {
    const std::vector<Violation> problems = Schema(schema).problems();
    if (problems.empty()) return;
    add("invalid_schema", concat("events.", type.name, ".", flow),
        concat("the ", flow, "Schema of event ", in_quotes(type.name), ": ",
               problems[0].pointer.empty() ? "it" : problems[0].pointer, " ", problems[0].message));
  }

  const Client& client_;
  const Capabilities declared_;
  const CallOptions call_;
  std::size_t reads_left_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> check_extensions(const Client& client, const CheckOptions& options) {
  return ExtensionAudit(client, options).run();
}

}  // namespace parley
