#include "parley/media.hpp"

#include <algorithm>

namespace parley {
namespace {

/// Numbers in a file's header. Past the end of the file they are zero.
struct HeaderReader {
  std::string_view file;

  [[nodiscard]] std::size_t byte(std::size_t at) const noexcept {
    return at < file.size() ? static_cast<unsigned char>(file[at]) : 0;
  }
  [[nodiscard]] std::size_t big_endian(std::size_t at, std::size_t length) const noexcept {
    std::size_t number = 0;
    for (std::size_t index = 0; index < length; ++index) number = number << 8U | byte(at + index);
    return number;
  }
  [[nodiscard]] std::size_t little_endian(std::size_t at, std::size_t length) const noexcept {
    std::size_t number = 0;
    for (std::size_t index = 0; index < length; ++index) number |= byte(at + index) << (8 * index);
    return number;
  }
  [[nodiscard]] bool has(std::size_t at, std::string_view text) const noexcept {
    return file.substr(std::min(at, file.size())).starts_with(text);
  }
};

// The size is in the first start-of-frame segment: https://www.w3.org/Graphics/JPEG/itu-t81.pdf, table B.1
MediaInfo inspect_jpeg(const HeaderReader& header) noexcept {
  for (std::size_t at = 2; header.byte(at) == 0xFF;) {
    const std::size_t marker = header.byte(at + 1);
    if (marker >= 0xC0 && marker <= 0xCF && marker != 0xC4 && marker != 0xC8 && marker != 0xCC)
      return {"image/jpeg", header.big_endian(at + 7, 2), header.big_endian(at + 5, 2)};
    at += marker == 0xFF ? 1 : 2 + header.big_endian(at + 2, 2);
  }
  return {"image/jpeg"};
}

// Extended, lossless and lossy: https://www.rfc-editor.org/rfc/rfc9649
MediaInfo inspect_webp(const HeaderReader& header) noexcept {
  constexpr std::size_t fourteen_bits = 0x3FFF;
  if (header.has(12, "VP8X")) return {"image/webp", header.little_endian(24, 3) + 1, header.little_endian(27, 3) + 1};
  if (header.has(12, "VP8L")) {
    const std::size_t bits = header.little_endian(21, 4);
    return {"image/webp", (bits & fourteen_bits) + 1, (bits >> 14U & fourteen_bits) + 1};
  }
  return {"image/webp", header.little_endian(26, 2) & fourteen_bits, header.little_endian(28, 2) & fourteen_bits};
}

}  // namespace

MediaInfo inspect_media(std::span<const std::byte> bytes) noexcept {
  const HeaderReader header{{reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
  if (header.has(0, "\x89PNG\r\n\x1A\n")) return {"image/png", header.big_endian(16, 4), header.big_endian(20, 4)};
  if (header.has(0, "\xFF\xD8\xFF")) return inspect_jpeg(header);
  if (header.has(0, "GIF87a") || header.has(0, "GIF89a"))
    return {"image/gif", header.little_endian(6, 2), header.little_endian(8, 2)};
  if (header.has(0, "RIFF") && header.has(8, "WEBP")) return inspect_webp(header);
  if (header.has(0, "%PDF-")) return {"application/pdf"};
  return {};
}

}  // namespace parley
