// The commands for the Skills extension.
#include "parley/skills.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/content_printer.hpp"

namespace parley::cli {
namespace {

/// A name will do for a URI, unless several skills have it.
Skill skill_called(const Skills& skills, const std::string& word) {
  if (word.find(':') != std::string::npos) return skills.get(word, request_options());
  std::vector<Skill> matches;
  std::vector<std::string> known;
  Json uris = Json::array();
  for (const Skill& skill : skills.list(request_options())) {
    known.emplace_back(skill.name());
    if (skill.name() != word) continue;
    matches.push_back(skill);
    uris.push_back(skill.uri);
  }
  if (matches.empty()) throw UsageError("the server lists no skill " + brief(word) + "." + suggestion(word, known));
  if (matches.size() > 1) throw UsageError("several skills have that name. Give one of their URIs: " + uris.dump());
  return matches.front();
}

void print_skill_directory(const Invocation& given, const std::vector<Resource>& children) {
  if (given.json) {
    print_json({{"resources", to_json(children)}});
    return;
  }
  std::vector<Row> rows;
  rows.reserve(children.size());
  for (const Resource& child : children)
    rows.push_back(
        {{child.name + (child.size ? "" : "/"), Style::bold}, child.size ? std::to_string(*child.size) : ""});
  print_table({"FILE", "BYTES"}, rows);
}

}  // namespace

Exit skills_command(const Invocation& given, Target& target) {
  const std::vector<Skill> skills = Skills(target.connect()).list(request_options());
  if (given.json) {
    print_json({{"skills", to_json(skills)}});
    return Exit::success;
  }
  std::vector<Row> rows;
  rows.reserve(skills.size());
  for (const Skill& skill : skills)
    rows.push_back({{std::string(skill.name()), Style::bold},
                    skill.uri,
                    skill.manifest.dynamic ? "dynamic" : std::to_string(skill.manifest.files.size()),
                    std::string(skill.description())});
  print_table({"SKILL", "URI", "FILES", "DESCRIPTION"}, rows);
  if (rows.empty()) tell({"The server lists no skills."});
  return Exit::success;
}

Exit skill_command(const Invocation& given, Target& target) {
  const Skills skills(target.connect(), {.allow_dynamic = given.no_check});
  const Skill skill = skill_called(skills, given.operands.front());
  const std::string path = given.operands.size() > 1 ? given.operands.back() : "SKILL.md";
  if (const std::vector<Resource> children = skill.children(path); !children.empty()) {
    if (!given.save.empty()) throw UsageError(brief(path) + " is a directory, and only a file can be saved");
    print_skill_directory(given, children);
    return Exit::success;
  }
  if (skill.manifest.dynamic && !given.no_check)
    throw UsageError("the skill is dynamic, so its files cannot be verified. --no-check reads them all the same");

  const SkillContent content = skills.read(skill, path, call_options());
  ResourceContents shown{.uri = content.uri, .mime_type = content.mime_type};
  // Only text that JSON carries unchanged is shown as text.
  if (content.bytes.find('\0') == std::string::npos && Json::parse(Json(content.bytes).dump()) == content.bytes) {
    shown.text = content.bytes;
  } else {
    shown.blob = encode_base64(content.bytes);
  }
  ContentPrinter printer(given.json, given.save);
  printer(shown);
  return printer.finish(to_json(shown)) ? Exit::success : Exit::failed;
}

}  // namespace parley::cli
