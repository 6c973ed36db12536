#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "parley/snapshot.hpp"

namespace parley {

/// How `generate_header` writes.
struct GenerateOptions {
  std::string namespace_name{};  ///< Such as "github" or "acme::github".
  /// If there are any, only the tools, prompts and templates whose name matches one of these. `*` matches any text.
  std::vector<std::string> only{};
};

/// A C++ header, and what went into it. A plain value.
struct GeneratedHeader {
  std::string text{};
  std::size_t methods = 0;
  std::size_t properties = 0;           ///< The members of all its structs.
  std::size_t untyped_properties = 0;   ///< Those that are, or hold, a `Json`.
  std::vector<std::string> warnings{};  ///< Names that collide, and entries that were left out.
};

/// Turns a contract into a header with a `Server` class: see docs/generate.md. One contract always gives the same
/// bytes. Throws `UsageError` for a bad namespace, or a pattern that matches nothing. Safe from any thread.
GeneratedHeader generate_header(const Snapshot& contract, const GenerateOptions& options);

}  // namespace parley
