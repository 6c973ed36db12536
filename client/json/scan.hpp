#pragma once

#include <bit>
#include <cstddef>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace parley::internal {

/// Whether a byte cannot stand for itself in a string: a quote, a backslash or a control character.
constexpr bool is_special(char byte) noexcept {
  return static_cast<unsigned char>(byte) < 0x20 || byte == '"' || byte == '\\';
}

/// What reading and writing a string need to know of its next 16 bytes. In each mask, bit n stands for byte n.
struct StringChunk {
  static constexpr std::size_t size = 16;

  /// Reads all 16 bytes, wherever the string ends.
  explicit StringChunk(const char* bytes) noexcept {
#ifdef __SSE2__
    const __m128i all = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
    const __m128i control = _mm_cmpeq_epi8(_mm_min_epu8(all, _mm_set1_epi8(0x1F)), all);
    const __m128i marks =
        _mm_or_si128(_mm_cmpeq_epi8(all, _mm_set1_epi8('"')), _mm_cmpeq_epi8(all, _mm_set1_epi8('\\')));
    special = static_cast<unsigned>(_mm_movemask_epi8(_mm_or_si128(control, marks)));
    non_ascii = static_cast<unsigned>(_mm_movemask_epi8(all));
#else
    for (unsigned at = 0; at < size; ++at) {
      special |= (is_special(bytes[at]) ? 1U : 0U) << at;
      non_ascii |= (static_cast<unsigned char>(bytes[at]) >= 0x80 ? 1U : 0U) << at;
    }
#endif
  }

  /// How many bytes come before the first special one. There must be one.
  [[nodiscard]] std::size_t plain() const noexcept { return static_cast<std::size_t>(std::countr_zero(special)); }

  unsigned special = 0;
  unsigned non_ascii = 0;
};

}  // namespace parley::internal
