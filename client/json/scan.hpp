#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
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
#elif defined(__aarch64__)
    const auto mask_of = [](uint8x16_t chosen) {
      const uint8x16_t bits = vandq_u8(chosen, uint8x16_t{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128});
      return unsigned{vaddv_u8(vget_low_u8(bits))} | unsigned{vaddv_u8(vget_high_u8(bits))} << 8U;
    };
    const uint8x16_t all = vld1q_u8(reinterpret_cast<const std::uint8_t*>(bytes));
    const uint8x16_t marks = vorrq_u8(vceqq_u8(all, vdupq_n_u8('"')), vceqq_u8(all, vdupq_n_u8('\\')));
    special = mask_of(vorrq_u8(vcltq_u8(all, vdupq_n_u8(0x20)), marks));
    non_ascii = mask_of(vcgeq_u8(all, vdupq_n_u8(0x80)));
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
