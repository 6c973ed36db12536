#include "cli/content_printer.hpp"

#include <filesystem>

#include "cli/console.hpp"
#include "cli/files.hpp"
#include "parley/fields.hpp"
#include "parley/files.hpp"
#include "parley/media.hpp"
#include "parley/paths.hpp"

namespace parley::cli {

void ContentPrinter::operator()(const EmbeddedResource& block) {
  aside(block.resource.uri);
  (*this)(block.resource);
}

void ContentPrinter::operator()(const ResourceContents& contents) {
  if (contents.blob) {
    binary(contents.mime_type.value_or("binary"), *contents.blob);
  } else if (contents.text) {
    text(*contents.text);
  }
}

void ContentPrinter::operator()(const UnknownContent& block) const { aside(brief(to_json(block))); }

void ContentPrinter::aside(const std::string& words) const {
  // A device may be stdout itself, where a remark would spoil the bytes.
  if (!json_ && !is_device(save_)) print({{'[' + one_line(words) + ']', Style::dim}});
}

void ContentPrinter::text(const std::string& content) {
  if (save_.empty()) {
    if (!json_) print({content});
  } else if (text_) {
    text_->append("\n").append(content);
  } else {
    text_ = content;
  }
}

void ContentPrinter::binary(const std::string& type, std::string_view base64) {
  if (json_ && save_.empty()) return;
  Bytes bytes;
  try {
    bytes = decode_media(base64);
  } catch (const ValidationError& error) {
    if (!fault_) fault_ = error.what();
    return;
  }
  if (save_.empty()) {
    aside(type + ", " + counted(bytes.size(), "byte") + "; --save FILE keeps it");
  } else {
    blocks_.push_back({type, std::move(bytes)});
  }
}

// Later blocks go to numbered files. No name comes from the server.
void ContentPrinter::save(std::size_t index, const std::string& type, std::string_view content) const {
  std::filesystem::path path = path_from_utf8(save_);
  if (index > 0 && !is_device(save_))
    path.replace_filename(path.stem().concat('-' + std::to_string(index + 1)).concat(path.extension().native()));
  replace_file(path_to_utf8(path), content);
  aside(type + ", " + counted(content.size(), "byte") + ", saved to " + path_to_utf8(path));
}

bool ContentPrinter::finish(const Json& result) const {
  if (fault_) throw ProtocolError("the server sent bad binary content: " + *fault_);
  for (std::size_t index = 0; const auto& [type, bytes] : blocks_)
    save(index++, type, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  if (text_ && blocks_.empty()) {
    save(0, "text", *text_);
  } else if (text_ && !json_ && !is_device(save_)) {
    print({*text_});
  }
  if (json_) print_json(result);
  if (save_.empty() || text_ || !blocks_.empty()) return true;
  tell({{"The result has no text or binary content, so nothing was saved to " + save_, Style::red}});
  return false;
}

}  // namespace parley::cli
