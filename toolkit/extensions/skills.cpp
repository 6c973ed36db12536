#include "parley/skills.hpp"

#include <algorithm>
#include <map>

#include "client/base/text.hpp"
#include "toolkit/extensions/skill_entry.hpp"

namespace parley {
namespace {

using internal::concat;
using internal::in_quotes;

/// Leaves out the invalid entries, and marks the others as this server's.
void adopt_skills(std::vector<Skill>& skills, const std::string& server, const ResultReader& reader) {
  std::erase_if(skills, [&](const Skill& skill) {
    try {
      internal::require_valid(skill);
      return false;
    } catch (const SkillError& error) {
      reader.tolerate(DiagnosticKind::malformed_field, error.what());
      return true;
    }
  });
  for (Skill& skill : skills) skill.server = server;
}

SkillContent content_at(const std::string& uri, ReadResult result) {
  auto found = std::ranges::find(result.contents, uri, &ResourceContents::uri);
  // A server may spell the URI otherwise in its answer.
  if (result.contents.size() == 1) found = result.contents.begin();
  if (found == result.contents.end() || found->text.has_value() == found->blob.has_value())
    throw SkillError(SkillFault::no_content, uri, "the server's answer holds no text or blob for it, or both");
  SkillContent content{.uri = uri, .mime_type = found->mime_type};
  if (found->text) {
    content.bytes = std::move(*found->text);
    return content;
  }
  try {
    const Bytes bytes = found->bytes();
    content.bytes.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  } catch (const ValidationError&) {
    throw SkillError(SkillFault::no_content, uri, "its blob is not base64");
  }
  return content;
}

void verify_bytes(const SkillFile& file, std::string_view bytes) {
  if (bytes.size() != file.size)
    throw SkillError(SkillFault::size_differs, file.uri,
                     concat("it has ", std::to_string(bytes.size()), " bytes, where the skill's entry says ",
                            std::to_string(file.size)));
  if (skill_digest(bytes) != file.digest)
    throw SkillError(SkillFault::digest_differs, file.uri, "its digest is not the one in the skill's entry");
}

void verify_front_matter(const Json& listed, const SkillContent& content) {
  const Json written = parse_front_matter(content.bytes, content.uri);
  for (const Json* side : {&written, &listed})
    for (const auto& [key, value] : side->members())
      if (written.contains(key) != listed.contains(key) || written[key] != listed[key])
        throw SkillError(SkillFault::front_matter_differs, content.uri,
                         concat("its front matter differs from the skill's entry in ", in_quotes(key)));
}

}  // namespace

/// The size of each file that was read of each dynamic skill, whose entry gives nothing to count. Used on the loop.
struct Skills::DynamicSizes {
  std::map<std::string, std::map<std::string, std::uint64_t>> by_skill;

  void add(const std::string& skill, const SkillContent& content, const SkillOptions& options) {
    auto& sizes = by_skill[skill];
    sizes.erase(content.uri);
    std::uint64_t total = content.bytes.size();
    for (const auto& [uri, size] : sizes) total += size;
    if (total > options.max_bytes || sizes.size() >= options.max_files)
      throw SkillError(SkillFault::too_large, skill,
                       concat("what was read of it passes ", std::to_string(options.max_bytes), " bytes or ",
                              std::to_string(options.max_files), " files"));
    sizes[content.uri] = content.bytes.size();
  }
};

Skills::Skills(const Client& client, SkillOptions options)
    : extension_(client), options_(options), dynamic_sizes_(std::make_shared<DynamicSizes>()) {}

Call<std::vector<Skill>> Skills::list_async(CallOptions options) const {
  const auto read_entries = [server = extension_.server_name()](const Json& entries, const ResultReader& reader) {
    auto skills = reader.decode<std::vector<Skill>>(entries);
    adopt_skills(skills, server, reader);
    return skills;
  };
  return extension_.list<Skill>(skill_methods::list, {}, std::move(options), read_entries);
}

Call<Page<Skill>> Skills::list_page_async(Cursor cursor, CallOptions options) const {
  const auto read_page = [server = extension_.server_name()](const Json& result, const ResultReader& reader) {
    auto page = reader.decode<Page<Skill>>(result);
    adopt_skills(page.items, server, reader);
    return page;
  };
  return extension_.request<Page<Skill>>(skill_methods::list, cursor ? Json{{"cursor", *cursor}} : Json(),
                                         std::move(options), read_page);
}

Call<Skill> Skills::get_async(std::string_view uri, CallOptions options) const {
  const auto read_entry = [server = extension_.server_name(), asked = std::string(uri)](const Json& result,
                                                                                        const ResultReader& reader) {
    Skill skill;
    try {
      skill = reader.decode<Skill>(result["skill"]);
    } catch (const ProtocolError& error) {
      throw SkillError(SkillFault::invalid_entry, asked, error.what());
    }
    if (skill.uri != asked)
      throw SkillError(SkillFault::invalid_entry, asked, concat("the server answered with ", in_quotes(skill.uri)));
    internal::require_valid(skill);
    skill.server = server;
    return skill;
  };
  return extension_.request<Skill>(skill_methods::get, {{"uri", uri}}, std::move(options), read_entry);
}

Call<SkillContent> Skills::read_async(const Skill& skill, std::string_view path, CallOptions options) const {
  extension_.admit(skill_methods::read);
  if (const std::string own = extension_.server_name(); skill.server != own)
    throw UsageError(
        concat(in_quotes(skill.uri), " is a skill of ", in_quotes(skill.server), ", not of ", in_quotes(own)));
  internal::require_readable(skill, options_);
  const SkillFile file = internal::file_of(skill, path);
  const auto verify = [skill, file, limits = options_, sizes = dynamic_sizes_](const Json& result,
                                                                               const ResultReader& reader) {
    SkillContent content = content_at(file.uri, reader.decode<ReadResult>(result));
    if (skill.manifest.dynamic) {
      sizes->add(skill.uri, content, limits);
    } else {
      verify_bytes(file, content.bytes);
    }
    if (file.uri == skill.uri) verify_front_matter(skill.front_matter, content);
    content.server = skill.server;
    return content;
  };
  return extension_.request<SkillContent>(skill_methods::read, {{"uri", file.uri}}, std::move(options), verify);
}

Call<std::vector<Resource>> Skills::directory_async(std::string_view uri, CallOptions options) const {
  return extension_.list<Resource>(skill_methods::directory, {{"uri", uri}}, std::move(options));
}

}  // namespace parley
