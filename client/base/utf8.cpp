#include "client/base/utf8.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace parley::internal {
namespace {

// A state machine whose states are shift counts, so that a step is one load and one shift, with no branch.
enum Utf8State : unsigned {
  bad = 0,
  ready = 6,
  need1 = 12,
  need2 = 18,
  need3 = 24,
  e0 = 30,
  ed = 36,
  f0 = 42,
  f4 = 48
};

constexpr std::array<std::uint64_t, 256> utf8_steps = [] {
  std::array<std::uint64_t, 256> steps{};
  const auto allow = [&](Utf8State from, unsigned first, unsigned last, Utf8State to) {
    for (unsigned byte = first; byte <= last; ++byte) steps.at(byte) |= std::uint64_t{to} << from;
  };
  // Table 3-7 of the Unicode standard.
  allow(ready, 0x00, 0x7F, ready);
  allow(ready, 0xC2, 0xDF, need1);
  allow(ready, 0xE0, 0xE0, e0);
  allow(ready, 0xE1, 0xEC, need2);
  allow(ready, 0xED, 0xED, ed);
  allow(ready, 0xEE, 0xEF, need2);
  allow(ready, 0xF0, 0xF0, f0);
  allow(ready, 0xF1, 0xF3, need3);
  allow(ready, 0xF4, 0xF4, f4);
  allow(e0, 0xA0, 0xBF, need1);
  allow(ed, 0x80, 0x9F, need1);
  allow(f0, 0x90, 0xBF, need2);
  allow(f4, 0x80, 0x8F, need2);
  allow(need1, 0x80, 0xBF, ready);
  allow(need2, 0x80, 0xBF, need1);
  allow(need3, 0x80, 0xBF, need2);
  return steps;
}();

std::uint64_t utf8_step(std::uint64_t state, char byte) noexcept {
  return utf8_steps[static_cast<unsigned char>(byte)] >> (state & 63U);
}

struct Utf8Sequence {
  std::size_t length;
  bool valid;
};

Utf8Sequence first_sequence(std::string_view text) noexcept {
  std::uint64_t state = ready;
  for (std::size_t at = 0; at < text.size(); ++at) {
    state = utf8_step(state, text[at]) & 63U;
    if (state == ready) return {at + 1, true};
    if (state == bad) return {std::max<std::size_t>(at, 1), false};
  }
  return {text.size(), false};
}

/// A cache line, which the compiler tests for ASCII in a few vector instructions.
constexpr std::size_t utf8_block = 64;

bool ascii_block(const char* bytes) noexcept {
  unsigned char seen = 0;
  for (std::size_t at = 0; at < utf8_block; ++at) seen |= static_cast<unsigned char>(bytes[at]);
  return seen < 0x80;
}

}  // namespace

std::size_t valid_utf8_length(std::string_view text) noexcept {
  // Whole blocks first. The one with a fault is then read again, a sequence at a time.
  std::size_t valid = 0;
  std::uint64_t state = ready;
  for (std::size_t at = 0; at < text.size() && state != bad; at += utf8_block) {
    const std::string_view block = text.substr(at, utf8_block);
    if (state != ready || block.size() < utf8_block || !ascii_block(block.data()))
      for (const char byte : block) state = utf8_step(state, byte);
    state &= 63U;
    if (state == ready) valid = at + block.size();
  }
  while (valid < text.size()) {
    const Utf8Sequence sequence = first_sequence(text.substr(valid));
    if (!sequence.valid) break;
    valid += sequence.length;
  }
  return valid;
}

std::string excerpt(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return repair_utf8(text);
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xC0U) == 0x80) --bytes;
  return repair_utf8(text.substr(0, bytes)) + "...";
}

}  // namespace parley::internal

std::string parley::repair_utf8(std::string_view text) {
  using namespace internal;
  std::string repaired(text.substr(0, valid_utf8_length(text)));
  text.remove_prefix(repaired.size());
  while (!text.empty()) {
    const Utf8Sequence sequence = first_sequence(text);
    repaired += sequence.valid ? text.substr(0, sequence.length) : replacement_character;
    text.remove_prefix(sequence.length);
  }
  return repaired;
}
