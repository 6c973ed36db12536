#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace parley::internal {

/// Finds any of many words in one pass over a text (Aho and Corasick, 1975). It never changes once it is built.
class TextFinder {
 public:
  /// The longest end of the text so far that is the start of a word.
  using State = std::uint32_t;
  static constexpr State start = 0;

  explicit TextFinder(std::vector<std::string> words);

  [[nodiscard]] State next(State state, char byte) const noexcept {
    for (; state != start; state = nodes_[state].fallback)
      for (State child = nodes_[state].first_child; child != start; child = nodes_[child].sibling)
        if (nodes_[child].byte == byte) return child;
    return first_steps_[static_cast<unsigned char>(byte)];
  }
  /// The length of the longest word that ends here, or zero.
  [[nodiscard]] std::size_t whole_length(State state) const noexcept { return nodes_[state].whole_length; }
  /// The length of the longest start of a word that ends here.
  [[nodiscard]] std::size_t partial_length(State state) const noexcept { return nodes_[state].depth; }
  [[nodiscard]] const std::vector<std::string>& words() const noexcept { return words_; }

 private:
  struct Node {
    State first_child = start;
    State sibling = start;
    State fallback = start;  ///< The state of the longest proper suffix.
    std::uint32_t depth = 0;
    std::uint32_t whole_length = 0;
    char byte = 0;
  };

  void insert(std::string_view word);
  void link_fallbacks();

  std::vector<std::string> words_;
  std::vector<Node> nodes_{1};
  std::array<State, 256> first_steps_{};  ///< The children of `start`, where most of a text is spent.
};

}  // namespace parley::internal
