#include "client/base/text_finder.hpp"

#include <queue>

namespace parley::internal {

TextFinder::TextFinder(std::vector<std::string> words) : words_(std::move(words)) {
  for (const std::string& word : words_) insert(word);
  link_fallbacks();
}

void TextFinder::insert(std::string_view word) {
  State state = start;
  for (const char byte : word) {
    State child = nodes_[state].first_child;
    while (child != start && nodes_[child].byte != byte) child = nodes_[child].sibling;
    if (child == start) {
      child = static_cast<State>(nodes_.size());
      nodes_.push_back({.sibling = nodes_[state].first_child, .depth = nodes_[state].depth + 1, .byte = byte});
      nodes_[state].first_child = child;
    }
    state = child;
  }
  nodes_[state].whole_length = nodes_[state].depth;
}

// By depth, because a node's fallback is found through those of shallower nodes.
void TextFinder::link_fallbacks() {
  std::queue<State> waiting;
  for (State child = nodes_[start].first_child; child != start; child = nodes_[child].sibling) {
    first_steps_[static_cast<unsigned char>(nodes_[child].byte)] = child;
    waiting.push(child);
  }
  for (; !waiting.empty(); waiting.pop()) {
    const Node& parent = nodes_[waiting.front()];
    for (State child = parent.first_child; child != start; child = nodes_[child].sibling) {
      Node& node = nodes_[child];
      node.fallback = next(parent.fallback, node.byte);
      if (node.whole_length == 0) node.whole_length = nodes_[node.fallback].whole_length;
      waiting.push(child);
    }
  }
}

}  // namespace parley::internal
