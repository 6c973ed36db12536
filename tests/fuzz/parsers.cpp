// One libFuzzer program for everything that reads outside bytes. PARLEY_FUZZ names the target. A `parley::Error` is a
// right answer to bad input; any other exception is a finding.
#include <map>

#include "client/json/parse.hpp"
#include "client/protocol/mirrored_headers.hpp"
#include "client/protocol/salvage.hpp"
#include "parley/config.hpp"
#include "parley/diff.hpp"
#include "parley/parley.hpp"
#include "parley/recording.hpp"
#include "parley/schema.hpp"
#include "parley/snapshot.hpp"
#include "tests/fuzz/fuzz.hpp"

#include "transports/http/challenge.hpp"
#include "transports/http/headers.hpp"
#include "transports/http/sse.hpp"
#include "transports/oauth/metadata.hpp"
#include "transports/stdio/line_framer.hpp"

namespace parley::fuzz {
namespace {

void allowing_errors(auto action) {
  try {
    action();
  } catch (const Error&) {
  }
}

template <class Reader>
void feed_in_pieces(std::string_view input, std::size_t piece, Reader reader) {
  for (std::size_t at = 0; at < input.size(); at += piece) reader(input.substr(at, piece));
}

struct Lines final : Receiver {
  std::vector<std::string> all;
  void receive(std::string text) override { all.push_back(std::move(text)); }
  void oversized(std::string head, std::string tail, Excess /*excess*/) override {
    internal::salvage(head, tail);
    all.push_back(head + tail);
  }
  void closed(ConnectionError /*why*/) override {}
};

void framing_and_json(std::string_view input) {
  const auto lines_of = [&](std::size_t piece) {
    Lines lines;
    internal::LineFramer framer(lines, 600);
    feed_in_pieces(input, piece, [&](std::string_view bytes) { framer.feed(bytes); });
    framer.finish();
    return lines.all;
  };
  require(lines_of(input.size()) == lines_of(7));

  const internal::Parsed tolerant = internal::parse_first(std::string(input), {});
  const Json again = Json::parse(tolerant.value.dump({.indent = 1, .sort_keys = true}));
  require(tolerant.non_finite || again == tolerant.value);
  allowing_errors([&] { decode_base64(input); });
  allowing_errors([&] { Json::parse(input, {.relaxed = true}); });
  const Json strict = Json::parse(input);
  require(input.starts_with('\xEF') || strict == tolerant.value);
}

void server_sent_events(std::string_view input) {
  const auto events_of = [&](std::size_t piece) {
    std::vector<internal::SseEvent> events;
    internal::SseParser parser(200);
    feed_in_pieces(input, piece, [&](std::string_view bytes) { parser.feed(bytes, events); });
    std::erase_if(events, [](const internal::SseEvent& event) { return event.oversized; });
    return std::pair(events, parser.position().last_id);
  };
  require(events_of(input.size()) == events_of(1));
}

void schemas(std::string_view input) {
  const Json definition = Json::parse(take_line(input));
  const Schema schema(definition);
  static_cast<void>(schema.problems());
  const Json value = Json::parse(input);
  const Verdict verdict = schema.validate(value);
  require((verdict.status == Verdict::Status::invalid) == !verdict.violations.empty());
  Headers headers;
  internal::MirroredArguments(definition).append(value, headers);
  for (const Header& header : headers) require(internal::is_header_value(header.name + header.value));
}

void uri_templates(std::string_view input) {
  const std::string_view text = take_line(input);
  for (const char c : expand_uri_template(text, Json::parse(input))) require(c > ' ' && c <= '~');
}

void authorization(std::string_view input) {
  const std::string_view line = take_line(input);
  internal::parse_challenge(line);
  internal::ResponseHead head;
  for (std::string_view rest = input; !rest.empty();) head.read_line(take_line(rest));
  const internal::Url server = *internal::Url::parse("https://example.com/mcp");
  if (const auto url = internal::Url::parse(line, &server)) {
    internal::issuer_metadata_urls(*url);
    internal::resource_metadata_urls(*url);
  }
  allowing_errors([&] { read_authorization_code(line, "state", internal::default_issuer_metadata(server)); });
  const Json document = Json::parse(input);
  allowing_errors([&] { read_resource_metadata(document, server); });
  internal::read_issuer_metadata(document, "https://example.com");
}

void config_files(std::string_view input) {
  const auto some = [](const std::string& name) {
    return name.size() % 2 == 0 ? std::optional("${" + name + '}') : std::nullopt;
  };
  const auto host = input.starts_with('[') ? std::optional(ConfigHost::codex) : std::nullopt;
  parse_config(input, {.environment = some, .host = host});
}

void snapshots(std::string_view input) {
  const Snapshot before = Snapshot::parse(take_line(input));
  require(Snapshot::parse(before.dump()).dump() == before.dump());
  require(diff(before, before).changes.empty());
  diff(before, Snapshot::parse(input));
}

void recordings(std::string_view input) {
  const Recording recording = Recording::parse(input);
  require(Recording::parse(recording.dump()).dump() == recording.dump());
  // A damaged recording may never answer.
  constexpr Duration patience{30};
  const Client client = connect(replay(recording), {.timeout = patience, .connect_timeout = patience});
  allowing_errors([&] { client.tools().list(); });
  client.tools().call("add", {{"a", 1}, {"b", 2}});
}

}  // namespace
}  // namespace parley::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  namespace fuzz = parley::fuzz;
  static const auto target = std::map<std::string_view, void (*)(std::string_view)>{
      {"json", fuzz::framing_and_json},
      {"sse", fuzz::server_sent_events},
      {"session", fuzz::whole_session},
      {"schema", fuzz::schemas},
      {"uri_template", fuzz::uri_templates},
      {"authorization", fuzz::authorization},
      {"config", fuzz::config_files},
      {"snapshot", fuzz::snapshots},
      {"recording", fuzz::recordings},
      {"front_matter", fuzz::front_matter},
      {"skills", fuzz::skills},
      {"events", fuzz::events}}.at(std::getenv("PARLEY_FUZZ"));
  fuzz::allowing_errors([&] { target({data, size}); });
  return 0;
}
