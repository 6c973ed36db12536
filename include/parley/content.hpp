#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "parley/json.hpp"

// Wire types, here and beside each facade, are plain values that own their data. `meta` is the `_meta` member, and
// `extra` keeps every member that Parley has no field for. `to_json` and `from_json` convert them.
namespace parley {

/// Binary content, decoded.
using Bytes = std::vector<std::byte>;

/// Decodes base64, with or without padding and line breaks. Throws `ValidationError` on anything else.
Bytes decode_base64(std::string_view text);
/// Decodes an image's `data` or a resource's `blob`: base64, or a `data:` URL. Throws `ValidationError` for neither.
Bytes decode_media(std::string_view data);
/// Encodes bytes as padded base64.
std::string encode_base64(std::string_view bytes);

/// An image that a user interface may show. Parley never fetches it.
struct Icon {
  std::string src{};
  std::optional<std::string> mime_type{};
  std::vector<std::string> sizes{};
  std::optional<std::string> theme{};
  Json extra{};

  void fields(auto& field) {
    field("src", src);
    field("mimeType", mime_type);
    field.sparse("sizes", sizes);
    field("theme", theme);
    field.rest(extra);
  }
};

/// Hints about whom content is for and how much it matters.
struct Annotations {
  std::vector<std::string> audience{};  ///< "user", "assistant"
  std::optional<double> priority{};
  std::optional<std::string> last_modified{};
  Json extra{};

  void fields(auto& field) {
    field.sparse("audience", audience);
    field("priority", priority);
    field("lastModified", last_modified);
    field.rest(extra);
  }
};

/// Something that a server can read out.
struct Resource {
  std::string uri{};
  std::string name{};
  std::optional<std::string> title{};
  std::optional<std::string> description{};
  std::optional<std::string> mime_type{};
  std::optional<std::int64_t> size{};
  std::vector<Icon> icons{};
  std::optional<Annotations> annotations{};
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field("uri", uri);
    field.defaulted("name", name);
    field("title", title);
    field("description", description);
    field("mimeType", mime_type);
    field("size", size);
    field.sparse("icons", icons);
    field("annotations", annotations);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// What a resource holds: `text` or `blob`.
struct ResourceContents {
  std::string uri{};
  std::optional<std::string> mime_type{};
  std::optional<std::string> text{};
  std::optional<std::string> blob{};  ///< Base64.
  Json meta{};
  Json extra{};

  /// The decoded blob, or the bytes of the text.
  [[nodiscard]] Bytes bytes() const;

  void fields(auto& field) {
    field.defaulted("uri", uri);
    field("mimeType", mime_type);
    field.essential("text", text);
    field.essential("blob", blob);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// Plain text.
struct TextContent {
  std::string text{};
  std::optional<Annotations> annotations{};
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field.tag("type", "text");
    field.shorthand(text);
    field("text", text);
    field("annotations", annotations);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// Tells `ImageContent` from `AudioContent`.
enum class Medium : std::uint8_t { image, audio };

/// An image or a sound.
template <Medium Kind>
struct MediaContent {
  std::string data{};  ///< Base64.
  std::string mime_type{};
  std::optional<Annotations> annotations{};
  Json meta{};
  Json extra{};

  [[nodiscard]] Bytes bytes() const { return decode_media(data); }

  void fields(auto& field) {
    field.tag("type", Kind == Medium::image ? "image" : "audio");
    field("data", data);
    field.defaulted("mimeType", mime_type);
    field("annotations", annotations);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};
using ImageContent = MediaContent<Medium::image>;
using AudioContent = MediaContent<Medium::audio>;

/// A resource that the client may read.
struct ResourceLink : Resource {
  void fields(auto& field) {
    field.tag("type", "resource_link");
    Resource::fields(field);
  }
};

/// A resource's contents, in place.
struct EmbeddedResource {
  ResourceContents resource{};
  std::optional<Annotations> annotations{};
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field.tag("type", "resource");
    field("resource", resource);
    field("annotations", annotations);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// Content of a kind that Parley does not know, kept whole.
struct UnknownContent {
  std::string type{};
  Json extra{};

  void fields(auto& field) {
    field("type", type);
    field.rest(extra);
  }
};

/// One block of a tool result or a prompt.
using Content = std::variant<TextContent, ImageContent, AudioContent, ResourceLink, EmbeddedResource, UnknownContent>;

/// False for a block whose `audience` names the user and not the assistant. Such a block is not to be shown to a model.
bool is_for_model(const Content& block);

}  // namespace parley
