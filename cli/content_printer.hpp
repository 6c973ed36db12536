#pragma once

#include <string>
#include <vector>

#include "parley/content.hpp"

namespace parley::cli {

/// Shows content to a person, or saves it: each binary block, or else the text. Call it with each block, then `finish`.
class ContentPrinter {
 public:
  /// With `json`, only the result itself is printed. `save` is the file of `--save`, or empty.
  ContentPrinter(bool json, std::string save) : json_(json), save_(std::move(save)) {}

  void operator()(const TextContent& block) { text(block.text); }
  template <Medium Kind>
  void operator()(const MediaContent<Kind>& block) {
    binary(block.mime_type, block.data);
  }
  void operator()(const ResourceLink& link) const { aside("link to " + link.uri); }
  void operator()(const EmbeddedResource& block);
  void operator()(const ResourceContents& contents);
  void operator()(const UnknownContent& block) const;

  /// A remark about the content, in brackets.
  void aside(const std::string& words) const;
  void text(const std::string& content);
  /// Writes the files, or throws if a block was bad. False if there was nothing to save.
  [[nodiscard]] bool finish(const Json& result) const;

 private:
  struct Block {
    std::string type;
    Bytes bytes;
  };

  void binary(const std::string& type, std::string_view base64);
  void save(std::size_t index, const std::string& type, std::string_view content) const;

  bool json_;
  std::string save_;
  std::optional<std::string> text_;
  std::vector<Block> blocks_;
  std::optional<std::string> fault_;  ///< Kept for `finish`, so that the text after a bad block is still shown.
};

}  // namespace parley::cli
