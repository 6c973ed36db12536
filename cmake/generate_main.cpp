// What parley_generate() builds and runs. It takes the same words as `parley generate`, but needs only parley::core.
#include <iostream>
#include <parley/files.hpp>
#include <parley/generate.hpp>

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 4)
    throw parley::UsageError("usage: generate CONTRACT.json --namespace=NAME --output=HEADER [--only=GLOB]...");
  parley::GenerateOptions options;
  std::string output;
  for (const std::string& word : std::span(words).subspan(2)) {
    const std::string value = word.substr(word.find('=') + 1);
    if (word.starts_with("--namespace=")) options.namespace_name = value;
    if (word.starts_with("--only=")) options.only.push_back(value);
    if (word.starts_with("--output=")) output = value;
  }
  const parley::GeneratedHeader header = parley::generate_header(parley::Snapshot::load(words[1]), options);
  for (const std::string& warning : header.warnings) std::cerr << "parley_generate: warning: " << warning << '\n';
  parley::replace_file(output, header.text);
} catch (const parley::Error& error) {
  std::cerr << "parley_generate: " << error.what() << '\n';
  return 2;
}
