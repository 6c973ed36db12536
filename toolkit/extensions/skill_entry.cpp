#include "toolkit/extensions/skill_entry.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <set>

#include "client/base/percent.hpp"
#include "client/base/text.hpp"

namespace parley {
namespace {

using internal::concat;
using internal::in_quotes;

constexpr std::string_view skill_file_name = "SKILL.md";
constexpr std::string_view digest_prefix = "sha256:";
constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr std::size_t digest_bytes = 32;

/// The URI of the skill's directory, with a final slash.
std::string_view root_of(const Skill& skill) { return std::string_view(skill.uri).substr(0, skill.uri.rfind('/') + 1); }

/// The path without "." and "..", as a file system would resolve it. Nothing if it leads outside the skill.
std::optional<std::string> normal_path(std::string_view path) {
  if (path.starts_with('/') || path.find("://") != std::string_view::npos) return std::nullopt;
  if (path.find_first_of(std::string_view("\\\0", 2)) != std::string_view::npos) return std::nullopt;
  std::vector<std::string_view> kept;
  for (const std::string_view part : internal::split(path, "/")) {
    if (part == "..") {
      if (kept.empty()) return std::nullopt;
      kept.pop_back();
    } else if (part != ".") {
      kept.push_back(part);
    }
  }
  return internal::join(kept, "/");
}

/// The path of a URI within the skill. Nothing for one that lies outside, or takes a detour.
std::optional<std::string> path_within(const Skill& skill, std::string_view uri) {
  if (!uri.starts_with(root_of(skill))) return std::nullopt;
  std::string path = internal::percent_decoded(uri.substr(root_of(skill).size()));
  if (path.empty() || normal_path(path) != path) return std::nullopt;
  return path;
}

bool is_digest(std::string_view text) {
  return text.starts_with(digest_prefix) && text.size() == digest_prefix.size() + 2 * digest_bytes &&
         text.find_first_not_of(hex_digits, digest_prefix.size()) == std::string_view::npos;
}

std::string uri_of(const Skill& skill, std::string_view path) {
  return concat(root_of(skill), internal::percent_encoded(path, "-._~/"));
}

}  // namespace

SkillError::SkillError(SkillFault fault, std::string_view uri, std::string_view cause)
    : ProtocolError(concat(in_quotes(uri), " is refused: ", cause),
                    {{"skillFault", parley::to_json(fault)}, {"uri", uri}}) {}

SkillFault SkillError::fault() const { return from_json<SkillFault>(details()["skillFault"]); }

std::string SkillError::uri() const { return std::string(details()["uri"].string_or("")); }

std::string skill_digest(std::string_view bytes) {
  std::array<unsigned char, digest_bytes> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1)
    throw UsageError("OpenSSL offers no SHA-256");
  std::string text(digest_prefix);
  for (const unsigned char byte : digest) text.append({hex_digits[byte / 16U], hex_digits[byte % 16U]});
  return text;
}

std::vector<Resource> Skill::children(std::string_view directory) const {
  const std::optional<std::string> folder = normal_path(directory);
  if (!folder) return {};
  const std::string prefix = folder->empty() ? "" : *folder + '/';
  std::vector<Resource> found;
  std::set<std::string> folders;
  for (const SkillFile& file : manifest.files) {
    const std::optional<std::string> path = path_within(*this, file.uri);
    if (!path || !path->starts_with(prefix)) continue;
    const std::size_t slash = path->find('/', prefix.size());
    const std::string child = path->substr(0, slash).substr(prefix.size());
    if (slash == std::string::npos) {
      found.push_back({.uri = file.uri, .name = child, .size = static_cast<std::int64_t>(file.size)});
    } else if (folders.insert(child).second) {
      found.push_back({.uri = uri_of(*this, prefix + child), .name = child, .mime_type = "inode/directory"});
    }
  }
  return found;
}

std::optional<std::string> Skill::fingerprint() const {
  if (manifest.dynamic) return std::nullopt;
  Json digests;
  for (const SkillFile& file : manifest.files) digests.set(file.uri, file.digest);
  return skill_digest(Json::array({server, uri, digests}).dump({.sort_keys = true}));
}

void internal::require_valid(const Skill& skill) {
  const auto invalid = [&](std::string_view cause) { return SkillError(SkillFault::invalid_entry, skill.uri, cause); };
  if (skill.name().empty() || !skill.front_matter["description"].is_string())
    throw invalid("its front matter lacks a name or a description");
  const std::string ending = concat("/", skill.name(), "/", skill_file_name);
  if (skill.name().find('/') != std::string_view::npos || normal_path(skill.name()) != skill.name())
    throw invalid("its name is not that of a directory");
  // SKILL.md is told from the other files by its URI, so it has only the one spelling.
  if (!percent_decoded(skill.uri).ends_with(ending) || skill.uri != uri_of(skill, skill_file_name))
    throw invalid(concat("the URI of a skill of that name must end in ", in_quotes(ending)));
  if (skill.manifest.dynamic) return;

  std::set<std::string> paths;
  for (const SkillFile& file : skill.manifest.files) {
    const std::optional<std::string> path = path_within(skill, file.uri);
    if (!path) throw invalid(concat(in_quotes(file.uri), " is not a file in the skill's directory"));
    if (!paths.insert(*path).second) throw invalid(concat("it lists ", in_quotes(file.uri), " twice"));
    if (!is_digest(file.digest)) throw invalid(concat("the digest of ", in_quotes(file.uri), " is not a SHA-256"));
  }
  if (std::ranges::count(skill.manifest.files, skill.uri, &SkillFile::uri) == 0)
    throw invalid("it does not list its own SKILL.md");
}

void internal::require_readable(const Skill& skill, const SkillOptions& options) {
  require_valid(skill);
  if (skill.manifest.dynamic && !options.allow_dynamic)
    throw SkillError(SkillFault::dynamic, skill.uri, "it is dynamic, so it has no digests to be verified by");
  if (skill.manifest.files.size() > options.max_files)
    throw SkillError(SkillFault::too_large, skill.uri,
                     concat("it has more than ", std::to_string(options.max_files), " files"));
  std::uint64_t room = options.max_bytes;
  for (const SkillFile& file : skill.manifest.files) {
    if (file.size > room)
      throw SkillError(SkillFault::too_large, skill.uri,
                       concat("its files come to more than ", std::to_string(options.max_bytes), " bytes"));
    room -= file.size;
  }
}

SkillFile internal::file_of(const Skill& skill, std::string_view path) {
  const std::optional<std::string> wanted =
      path.starts_with(root_of(skill)) ? path_within(skill, path) : normal_path(path);
  if (wanted && !wanted->empty() && skill.manifest.dynamic) return {.uri = uri_of(skill, *wanted)};
  for (const SkillFile& file : skill.manifest.files)
    if (wanted && path_within(skill, file.uri) == wanted) return file;
  throw SkillError(SkillFault::unlisted_file, path, concat("it is not a file of ", in_quotes(skill.uri)));
}

}  // namespace parley
