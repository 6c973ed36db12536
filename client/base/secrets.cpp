#include "parley/secrets.hpp"

#include <mutex>
#include <vector>

namespace parley {

struct Secrets::Known {
  std::mutex mutex;
  std::vector<std::string> secrets;
};

Secrets::Secrets() : known_(std::make_shared<Known>()) {}

void Secrets::add(std::string_view secret) const {
  const std::lock_guard lock(known_->mutex);
  if (!secret.empty()) known_->secrets.emplace_back(secret);
}

std::string Secrets::redact(std::string_view text) const {
  constexpr std::string_view mark = "[redacted]";
  std::string clean(text);
  const std::lock_guard lock(known_->mutex);
  for (const std::string& secret : known_->secrets)
    for (std::size_t at = 0; (at = clean.find(secret, at)) != std::string::npos; at += mark.size())
      clean.replace(at, secret.size(), mark);
  return clean;
}

}  // namespace parley
