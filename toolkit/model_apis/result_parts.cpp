#include "toolkit/model_apis/result_parts.hpp"

#include <algorithm>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "parley/media.hpp"

namespace parley::internal::model_apis {
namespace {

/// Reads each kind of content as a part.
class PartReader {
 public:
  explicit PartReader(const MediaRules& rules) : rules_(rules) {}

  ResultPart operator()(const TextContent& text) const { return {text.text}; }
  ResultPart operator()(const ImageContent& image) { return binary("image", image.data, image.mime_type); }
  ResultPart operator()(const AudioContent& audio) const { return left_out("audio", audio.mime_type); }
  ResultPart operator()(const ResourceLink& link) const {
    return {concat("[resource ", link.name, " at ", link.uri, link.description ? ": " : "",
                   link.description.value_or(""), "]")};
  }
  ResultPart operator()(const EmbeddedResource& embedded) {
    const ResourceContents& resource = embedded.resource;
    if (resource.text) return {concat("[resource ", resource.uri, "]\n", *resource.text)};
    return binary("resource " + resource.uri, resource.blob.value_or(""), resource.mime_type.value_or(""));
  }
  ResultPart operator()(const UnknownContent& unknown) const {
    if (unknown.extra["text"].is_string()) return {std::string(unknown.extra["text"].as_string())};
    return left_out("content", unknown.type);
  }

 private:
  static ResultPart left_out(std::string_view what, std::string_view type, std::string_view why = {}) {
    return {concat("[", what, type.empty() ? "" : " of type ", type, ", not shown", why.empty() ? "" : ": ", why, "]")};
  }

  /// The bytes say what a file is, whatever its label: the APIs refuse a label that is wrong.
  ResultPart binary(std::string_view what, std::string_view data, std::string_view label) {
    const std::string labelled = lower_case(label.substr(0, label.find_first_of("; ")));
    Bytes bytes;
    try {
      bytes = decode_media(data);
    } catch (const ValidationError&) {
      return left_out(what, labelled, "its data is not base64");
    }
    const std::string_view file(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    const MediaInfo info = inspect_media(bytes);
    if (info.type.empty() && (labelled.starts_with("text/") || labelled.ends_with("json")) &&
        valid_utf8_length(file) == file.size())
      return {concat("[", what, "]\n", file)};
    if (info.type.empty()) return left_out(what, labelled);
    if (!is_listed_in(rules_.types, info.type)) return left_out(what, info.type);

    ResultPart part{encode_base64(file), info.type};
    if (const std::string why = obstacle(part, info); !why.empty()) return left_out(what, info.type, why);
    ++files_;
    base64_bytes_ += part.data.size();
    return part;
  }

  [[nodiscard]] std::string obstacle(const ResultPart& part, const MediaInfo& info) const {
    if (!part.is_pdf() && std::min(info.width, info.height) == 0) return "it is damaged";
    if (std::max(info.width, info.height) > rules_.max_side)
      return concat("it is ", std::to_string(info.width), " by ", std::to_string(info.height),
                    " pixels, and a side may be at most ", std::to_string(rules_.max_side));
    if (part.data.size() > max_result_base64 || (!part.is_pdf() && part.data.size() > rules_.max_image_base64))
      return "it is too large";
    if (files_ == max_result_files || base64_bytes_ + part.data.size() > max_result_base64)
      return "the result has too many files";
    return {};
  }

  const MediaRules& rules_;
  std::size_t files_ = 0;
  std::size_t base64_bytes_ = 0;
};

bool is_blank(const ResultPart& part) { return trim_space(part.data).empty(); }

bool is_inside_character(std::string_view text, std::size_t at) {
  return at < text.size() && (text[at] & 0xC0) == 0x80;
}

/// Cuts the middle out of the parts' text, taken as one text with a line break after each part.
void cap_text(std::vector<ResultPart>& parts, std::size_t max_bytes) {
  // Room for the line about the cut, and for the "Error: " that some APIs need in front.
  constexpr std::size_t reserved = 96;
  std::size_t total = 0;
  for (const ResultPart& part : parts) total += part.is_text() ? part.data.size() + 1 : 0;
  if (total == 0 || total - 1 <= max_bytes) return;
  const std::size_t kept_at_each_end = (max_bytes - std::min(max_bytes, reserved)) / 2;
  const std::size_t tail_start = total - kept_at_each_end;

  std::size_t next_start = 0;
  for (ResultPart& part : parts) {
    if (!part.is_text()) continue;
    const std::string& text = part.data;
    const std::size_t start = std::exchange(next_start, next_start + text.size() + 1);
    std::size_t from = std::min(text.size(), kept_at_each_end - std::min(kept_at_each_end, start));
    std::size_t to = std::min(text.size(), tail_start - std::min(tail_start, start));
    while (from > 0 && is_inside_character(text, from)) --from;
    while (is_inside_character(text, to)) ++to;
    std::string notice;
    if (start <= kept_at_each_end && kept_at_each_end < next_start)
      notice = concat("\n[", std::to_string(tail_start - kept_at_each_end - 1), " of ", std::to_string(total - 1),
                      " bytes were cut here]\n");
    part.data.replace(from, to - from, notice);
  }
  std::erase_if(parts, is_blank);
}

}  // namespace

std::vector<ResultPart> result_parts(const ToolResult& result, const MediaRules& rules,
                                     const ModelResultOptions& options) {
  PartReader reader(options.media && !result.is_error ? rules : text_only);
  std::vector<ResultPart> parts;
  bool has_text = false;
  bool withheld = false;
  for (const Content& content : result.content) {
    if (!is_for_model(content)) {
      withheld = true;
      continue;
    }
    ResultPart part = std::visit(reader, content);
    if (is_blank(part)) continue;
    has_text = has_text || std::holds_alternative<TextContent>(content);
    parts.push_back(std::move(part));
  }
  // Structured content usually repeats the blocks, so it would give away one that was withheld.
  if (!has_text && !withheld && result.structured_content) parts.push_back({result.structured_content->dump()});
  cap_text(parts, options.max_bytes);
  if (parts.empty()) parts.push_back({withheld ? "[output for the user only, not shown]" : "[no output]"});
  return parts;
}

}  // namespace parley::internal::model_apis
