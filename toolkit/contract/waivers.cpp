#include "toolkit/contract/waivers.hpp"

#include "toolkit/contract/files.hpp"

namespace parley {
namespace internal::contract {
namespace {

constexpr std::string_view waivers_format_key = "parleyAccept";

Waiver read_waiver(const Json& entry, const std::string& pointer) {
  if (!entry.is_object()) throw UsageError(concat(pointer, R"( must be an object with an "id" and a "reason")"));
  refuse_unknown_members(entry, {{"id", {}}, {"reason", {}}, {"message", {}}}, pointer);
  const auto text = [&](std::string_view key) {
    if (split(entry[key].string_or({}), " \t\r\n").empty())
      throw UsageError(concat(pointer, "/", key, " must be a string that is not blank"));
    return std::string(entry[key].as_string());
  };
  Waiver waiver{.id = text("id"), .reason = text("reason")};
  if (entry.contains("message")) waiver.message = text("message");
  return waiver;
}

std::vector<Waiver> read_waivers(const Json& file, std::string_view name) {
  if (file.contains(name) && !file[name].is_array()) throw UsageError(concat("/", name, " must be an array"));
  std::vector<Waiver> waivers;
  for (const Json& entry : file[name])
    waivers.push_back(read_waiver(entry, concat("/", name, "/", std::to_string(waivers.size()))));
  return waivers;
}

}  // namespace

WaiverIndex::WaiverIndex(const std::vector<Waiver>& waivers) : waivers_(waivers), used_(waivers.size()) {
  for (std::size_t position = 0; position < waivers.size(); ++position)
    positions_.emplace(waivers[position].id, position);
}

void WaiverIndex::apply(std::string_view id, std::string_view message, std::optional<std::string>& accepted) {
  for (auto [at, end] = positions_.equal_range(id); at != end; ++at) {
    const Waiver& waiver = waivers_[at->second];
    if (waiver.message && *waiver.message != message) continue;
    used_[at->second] = true;
    accepted = waiver.reason;
  }
}

std::vector<Waiver> WaiverIndex::unused() const {
  std::vector<Waiver> found;
  for (std::size_t position = 0; position < waivers_.size(); ++position)
    if (!used_[position]) found.push_back(waivers_[position]);
  return found;
}

}  // namespace internal::contract

Waivers Waivers::parse(std::string_view text) {
  using namespace internal;
  using namespace internal::contract;
  const Json file = Json::parse(text, {.relaxed = true, .unique_keys = true});
  require_format(file, waivers_format_key, "waiver file");
  refuse_unknown_members(file, {{waivers_format_key, {}}, {"changes", {}}, {"findings", {}}}, "a waiver file");
  return {.changes = read_waivers(file, "changes"), .findings = read_waivers(file, "findings")};
}

Waivers Waivers::load(const std::string& path) { return internal::load_stored<Waivers>(path); }

}  // namespace parley
