#include "client/schema/uri.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "client/base/text.hpp"

namespace parley::internal::schema {
namespace {

/// Each part keeps its punctuation, so an absent one is empty.
struct UriParts {
  std::string_view scheme, authority, path, query;

  explicit UriParts(std::string_view rest) {
    const auto take = [&](std::size_t length) {
      const std::string_view part = rest.substr(0, length);
      rest.remove_prefix(part.size());
      return part;
    };
    const std::size_t mark = rest.find_first_of(":/?");
    if (mark != std::string_view::npos && rest[mark] == ':') scheme = take(mark + 1);
    if (rest.starts_with("//")) authority = take(rest.find_first_of("/?", 2));
    path = take(rest.find('?'));
    query = rest;
  }
};

std::string without_dot_segments(std::string_view path) {
  const std::size_t root = path.starts_with('/') ? 1 : 0;
  std::vector<std::string_view> kept;
  for (std::size_t start = 0; start <= path.size();) {
    const std::string_view segment = path.substr(start, path.find('/', start) - start);
    start += segment.size() + 1;
    if (segment == ".." && kept.size() > root) kept.pop_back();
    if (segment != "." && segment != "..") {
      kept.push_back(segment);
    } else if (start > path.size()) {
      kept.emplace_back();
    }
  }
  return join(kept, "/");
}

std::string unescape_step(std::string_view step) {
  std::string key;
  for (; !step.empty(); step.remove_prefix(1)) {
    key += step.starts_with("~1") ? '/' : step.front();
    if (step.starts_with("~0") || step.starts_with("~1")) step.remove_prefix(1);
  }
  return key;
}

const Json* child_at(const Json& parent, const std::string& key) {
  if (!parent.is_array()) return parent.find(key);
  std::size_t index = parent.size();
  const bool numeric = std::from_chars(key.data(), key.data() + key.size(), index).ptr == key.data() + key.size();
  return numeric && index < parent.size() ? &parent[index] : nullptr;
}

}  // namespace

std::pair<std::string_view, std::string_view> split_fragment(std::string_view reference) {
  const std::size_t mark = reference.find('#');
  return {reference.substr(0, mark), mark == std::string_view::npos ? "" : reference.substr(mark + 1)};
}

std::string resolve_uri(std::string_view base, std::string_view reference) {
  const UriParts from(base);
  const UriParts to(reference);
  if (!to.scheme.empty() || !to.authority.empty())
    return concat(to.scheme.empty() ? from.scheme : to.scheme, to.authority, without_dot_segments(to.path), to.query);
  if (to.path.empty()) return concat(from.scheme, from.authority, from.path, to.query.empty() ? from.query : to.query);
  std::string_view folder = from.path.substr(0, from.path.rfind('/') + 1);
  if (folder.empty() && !from.authority.empty()) folder = "/";
  if (to.path.starts_with('/')) folder = "";
  return concat(from.scheme, from.authority, without_dot_segments(concat(folder, to.path)), to.query);
}

const Json* at_pointer(const Json& root, std::string_view pointer, const std::function<void(const Json&)>& on_step) {
  const Json* target = &root;
  while (target != nullptr && !pointer.empty()) {
    const std::string_view step = pointer.substr(1, pointer.find('/', 1) - 1);
    pointer.remove_prefix(step.size() + 1);
    target = child_at(*target, unescape_step(step));
    if (target != nullptr && on_step) on_step(*target);
  }
  return target;
}

}  // namespace parley::internal::schema
