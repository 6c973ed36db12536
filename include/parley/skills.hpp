#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/extension.hpp"

// The Skills extension. Link parley::extensions.
// https://github.com/modelcontextprotocol/ext-skills/blob/main/specification/stable/skills.mdx
namespace parley {

/// The extension's method table.
namespace skill_methods {
inline constexpr std::string_view capability = "extensions.io.modelcontextprotocol/skills";
inline constexpr ExtensionMethod list{.name = "skills/list",
                                      .capability = capability,
                                      .kind = MethodKind::cacheable,
                                      .entries = "skills",
                                      .identity = "uri"};
inline constexpr ExtensionMethod get{.name = "skills/get", .capability = capability, .kind = MethodKind::cacheable};
inline constexpr ExtensionMethod read{
    .name = "resources/read", .capability = capability, .kind = MethodKind::cacheable, .subject = "uri"};
inline constexpr ExtensionMethod directory{.name = "resources/directory/read",
                                           .capability = "extensions.io.modelcontextprotocol/skills.directoryRead",
                                           .kind = MethodKind::cacheable,
                                           .entries = "resources",
                                           .identity = "uri"};
}  // namespace skill_methods

/// One file of a skill, as its entry describes it.
struct SkillFile {
  std::string uri{};
  std::string digest{};  ///< "sha256:" and 64 hexadecimal digits.
  std::uint64_t size = 0;
  Json extra{};

  void fields(auto& field) {
    field("uri", uri);
    field("digest", digest);
    field("size", size);
    field.rest(extra);
  }
};

/// Every file of a skill.
struct SkillManifest {
  std::vector<SkillFile> files{};
  bool dynamic = false;  ///< The server makes the content up as it goes, and lists no files.
};

template <>
struct Codec<SkillManifest> {
  static Json write(const SkillManifest& manifest) { return manifest.dynamic ? "dynamic" : to_json(manifest.files); }
  static SkillManifest read(const Json& json) {
    if (json == "dynamic") return {.dynamic = true};
    return {.files = from_json<std::vector<SkillFile>>(json)};
  }
};

/// The entry for a skill, and none of its content. A plain value. `server` and `uri` together identify it.
struct Skill {
  std::string uri{};  ///< That of its SKILL.md.
  Json front_matter{};
  SkillManifest manifest{};
  Json extra{};
  std::string server{};  ///< The `Extension::server_name` of the client that got it. It is no part of the JSON.

  /// A label, which other skills may share. These two last as long as `front_matter` is unchanged.
  [[nodiscard]] std::string_view name() const noexcept { return front_matter["name"].string_or(""); }
  [[nodiscard]] std::string_view description() const noexcept { return front_matter["description"].string_or(""); }
  /// What the manifest has directly inside a directory, such as "templates". Subdirectories are "inode/directory".
  [[nodiscard]] std::vector<Resource> children(std::string_view directory = {}) const;
  /// A digest of the server, the URI and every file's digest, to bind an approval to. A dynamic skill has none.
  [[nodiscard]] std::optional<std::string> fingerprint() const;

  void fields(auto& field) {
    field("uri", uri);
    field("frontmatter", front_matter);
    field("resources", manifest);
    field.rest(extra);
  }
};
constexpr std::string_view list_key(const Skill* /*any*/) { return "skills"; }

/// A file that passed verification. It is still the server's own text, and no more to be trusted than a tool's result.
struct SkillContent {
  std::string server{};
  std::string uri{};
  std::optional<std::string> mime_type{};
  std::string bytes{};
};

/// Why a skill, or a file of it, was not handed over.
enum class SkillFault : std::uint8_t {
  invalid_entry,           ///< The entry breaks the specification.
  too_large,               ///< It passes `SkillOptions::max_files` or `max_bytes`.
  dynamic,                 ///< It cannot be verified, and `SkillOptions::allow_dynamic` is off.
  unlisted_file,           ///< The entry has no such file.
  no_content,              ///< The server's answer does not hold the file.
  size_differs,            ///< These two mean that the file is not what the entry describes.
  digest_differs,          ///< The skill may have changed since: `get` it again.
  malformed_front_matter,  ///< SKILL.md does not start with a YAML mapping.
  front_matter_differs,    ///< Its front matter is not the entry's.
};
constexpr std::array<std::string_view, 9> names(SkillFault /*any*/) {
  return {"invalid_entry",       "too_large",    "dynamic",        "unlisted_file",
          "no_content",          "size_differs", "digest_differs", "malformed_front_matter",
          "front_matter_differs"};
}

/// A skill failed verification. The connection goes on.
class SkillError : public ProtocolError {
 public:
  SkillError(SkillFault fault, std::string_view uri, std::string_view cause);
  [[nodiscard]] SkillFault fault() const;
  /// The skill or file at fault.
  [[nodiscard]] std::string uri() const;
};

/// Which skills are read. The limits are the least that the specification asks a host to support.
struct SkillOptions {
  std::size_t max_files = 512;
  std::uint64_t max_bytes = 16 * Limits::mebibyte;  ///< For all files of one skill.
  /// Read skills that publish no digests. Only their front matter and size can be checked.
  bool allow_dynamic = false;
};

/// The skills of one server: a cheap handle, safe from any thread. Nothing is fetched before it is asked for.
class Skills {
 public:
  explicit Skills(const Client& client, SkillOptions options = {});
  /// True when the server declared the extension.
  explicit operator bool() const { return extension_.permits(skill_methods::list); }

  /// Every entry, from every page. An invalid one is left out, with a diagnostic. A server may serve more than it
  /// lists.
  Call<std::vector<Skill>> list_async(CallOptions options = {}) const;
  std::vector<Skill> list(CallOptions options = {}) const { return list_async(std::move(options)).get(); }

  /// One page of entries.
  Call<Page<Skill>> list_page_async(Cursor cursor = {}, CallOptions options = {}) const;
  Page<Skill> list_page(Cursor cursor = {}, CallOptions options = {}) const {
    return list_page_async(std::move(cursor), std::move(options)).get();
  }

  /// The entry of the skill whose SKILL.md has this URI, listed or not.
  Call<Skill> get_async(std::string_view uri, CallOptions options = {}) const;
  Skill get(std::string_view uri, CallOptions options = {}) const { return get_async(uri, std::move(options)).get(); }

  /// A file, by its path within the skill or its URI, once it matches the entry. Throws `SkillError`, before sending
  /// if the entry alone shows why, and `UsageError` for a skill of another server.
  Call<SkillContent> read_async(const Skill& skill, std::string_view path = "SKILL.md", CallOptions options = {}) const;
  SkillContent read(const Skill& skill, std::string_view path = "SKILL.md", CallOptions options = {}) const {
    return read_async(skill, path, std::move(options)).get();
  }

  /// What the server has in a directory now, which may differ from an entry. Needs `directoryRead`.
  Call<std::vector<Resource>> directory_async(std::string_view uri, CallOptions options = {}) const;
  std::vector<Resource> directory(std::string_view uri, CallOptions options = {}) const {
    return directory_async(uri, std::move(options)).get();
  }

 private:
  struct DynamicSizes;

  Extension extension_;
  SkillOptions options_;
  std::shared_ptr<DynamicSizes> dynamic_sizes_;
};

/// The YAML front matter of a SKILL.md, read by YAML 1.2's core schema. Throws `SkillError`, which names `uri`.
Json parse_front_matter(std::string_view text, std::string_view uri = "SKILL.md");

/// "sha256:" and the digest of these bytes, as an entry gives it.
std::string skill_digest(std::string_view bytes);

}  // namespace parley
