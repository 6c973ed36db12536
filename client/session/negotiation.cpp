#include "client/session/negotiation.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "client/base/text.hpp"
#include "client/session/inputs.hpp"
#include "client/session/interception.hpp"
#include "client/session/session.hpp"

namespace parley::internal {
namespace {

// Some legacy servers ignore a method that they do not know. A modern one that is slower than this can still win.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio#backward-compatibility
constexpr Duration longest_probe_silence = std::chrono::seconds(2);
// One in our newest revision, and one in the revision that the refusal names.
constexpr int most_probes = 2;

std::vector<std::string> revision_names(const Json& list) {
  std::vector<std::string> listed;
  for (const Json& name : list)
    if (name.is_string()) listed.emplace_back(name.as_string());
  return listed;
}

bool mentions_version(std::string_view message) { return message.find("ersion") != std::string_view::npos; }

/// Up to two requests race: the probe and `initialize`. The first to succeed decides, but a late probe only if the
/// other is refused.
class Negotiation {
 public:
  Negotiation(const Operation& operation, std::shared_ptr<Channel> channel)
      : operation_(operation),
        channel_(std::move(channel)),
        options_(operation.session().options()),
        silence_timer_(operation.loop()) {}

  Async<ServerDescription> run(Opening opening) {
    const Revision newest = options_.revision.value_or(latest_revision);
    if (is_modern(newest) && opening != Opening::initialize) {
      probe(newest);
    } else {
      initialize(newest_legacy());
    }
    if (probe_ && opening == Opening::probe_then_wait && !options_.revision) time_silence();

    while (probe_ || hello_) {
      co_await changed_;
      if (probe_ && probe_->ended()) read_probe();
      if (agreed_ && hello_) co_await require_hello_refused();
      if (!agreed_ && hello_ && hello_->ended()) read_hello();
      if (agreed_) co_return std::move(*agreed_);
      if (!std::exchange(silence_, false)) continue;
      if (offered_) {
        probe_.reset();
      } else if (channel_->has_unread()) {
        time_silence();
      } else {
        initialize(latest_legacy_revision);
      }
    }
    std::rethrow_exception(failure_);
  }

 private:
  [[nodiscard]] Revision newest_legacy() const {
    return std::min(options_.revision.value_or(latest_revision), latest_legacy_revision);
  }
  [[nodiscard]] bool speaks(Revision revision) const { return revision == options_.revision.value_or(revision); }

  /// The newest of the server's revisions that we speak, below a bound if there is one.
  [[nodiscard]] std::optional<Revision> shared(const std::vector<std::string>& theirs,
                                               std::optional<Revision> below = {}) const {
    std::optional<Revision> best;
    for (const std::string& name : theirs)
      if (const auto revision = parse_revision(name); revision && speaks(*revision) && (!below || revision < below))
        best = std::max(best, revision);
    return best;
  }

  void time_silence() {
    silence_timer_.start(longest_probe_silence, [this] {
      silence_ = true;
      changed_.raise();
    });
  }

  // https://modelcontextprotocol.io/specification/2026-07-28/basic/versioning#backward-compatibility-with-initialization-based-versions
  Async<> require_hello_refused() {
    time_silence();
    while (!hello_->ended() && !silence_) co_await changed_;
    if (!hello_->refusal("initialize")) throw OpenedInBothEras();
  }

  /// The newest of the server's revisions that we speak, if that is a modern one.
  [[nodiscard]] std::optional<Revision> shared_modern(const std::vector<std::string>& theirs) const {
    const std::optional<Revision> best = shared(theirs);
    return best && is_modern(*best) ? best : std::nullopt;
  }

  void send(std::unique_ptr<Exchange>& exchange, const Request& request) {
    Intercepted added;
    if (options_.interceptor.on_request)
      added = intercept(operation_, request.revision.value_or(offered_.value_or(latest_revision)), request.method,
                        request.params);
    const RequestMeta meta = request.meta.with(added.meta);
    added.headers.insert(added.headers.begin(), request.headers.begin(), request.headers.end());
    const Request whole{request.method, request.params, meta, request.revision, {}, added.headers, request.repeatable};
    exchange = std::make_unique<Exchange>(
        *channel_, whole, [this] { changed_.raise(); }, std::move(added.on_outcome));
    exchange->drop_quietly();
  }

  void probe(Revision revision) {
    ++probes_;
    const ServerDescription hoped{.revision = revision,
                                  .client_capabilities = declared_capabilities(options_, revision)};
    const Era& era = era_of(revision);
    const Headers headers = era.routing_headers("server/discover", std::nullopt);
    send(probe_,
         {"server/discover", {}, era.request_meta(hoped, options_.client_info, {}), revision, {}, headers, true});
  }

  void initialize(Revision revision) {
    silence_timer_.stop();
    offered_ = revision;
    const Json params = {{"protocolVersion", to_string(revision)},
                         {"capabilities", declared_capabilities(options_, revision)},
                         {"clientInfo", to_json(options_.client_info)}};
    send(hello_, {.method = "initialize", .params = params, .meta = {}, .repeatable = true});
  }

  void read_probe() {
    const std::unique_ptr<Exchange> ended = std::move(probe_);
    // Every legacy server refuses, and throwing that would be a tenth of the work of connecting.
    std::optional<RpcError> refusal = ended->refusal("server/discover");
    std::vector<std::string> theirs;
    try {
      const Json result = refusal ? Json() : ended->result("server/discover");
      theirs = revision_names(result["supportedVersions"]);
      if (const auto best = shared_modern(theirs)) {
        agree(*best, result, result["_meta"][meta_key::server_info], *best);
        return;
      }
    } catch (const RpcError& error) {
      refusal = error;
    } catch (const ConnectionError& error) {
      if (!channel_->is_open() || (error.delivery() == Delivery::not_sent && !error.facts().http_status)) throw;
      probe_failure_ = error.cause();
    } catch (const ProtocolError& error) {
      if (!channel_->is_open()) throw;
      probe_failure_ = error.what();
    }
    if (refusal) {
      const std::int64_t code = refusal->code();
      if (code == rpc_code::header_mismatch || code == rpc_code::missing_client_capability) throw RpcError(*refusal);
      if (code == rpc_code::unsupported_revision) theirs = revision_names(refusal->data()["supported"]);
      probe_failure_ = refusal->what();
      if (const auto best = shared_modern(theirs); best && probes_ < most_probes) {
        probe(*best);
        return;
      }
    }
    if (offered_) return;
    const auto legacy = theirs.empty() ? std::optional(newest_legacy()) : shared(theirs, Revision::v2026_07_28);
    if (legacy && speaks(*legacy)) {
      initialize(*legacy);
    } else {
      fail(no_common_revision(theirs));
    }
  }

  void read_hello() {
    const std::string both = probe_failure_.empty() ? "" : concat(" (before that, ", probe_failure_, ")");
    try {
      const Json result = std::exchange(hello_, nullptr)->result("initialize" + both);
      const Json& name = result["protocolVersion"];
      if (!name.is_string()) throw ProtocolError("the reply to initialize names no protocolVersion");
      const std::optional<Revision> revision = parse_revision(name.as_string());
      if (!revision || is_modern(*revision) || !speaks(*revision))
        throw no_common_revision({std::string(name.as_string())});
      agree(*revision, result, result["serverInfo"], *offered_);
    } catch (const RpcError& error) {
      refused(error);
    } catch (const ConnectionError& error) {
      if (error.facts().http_status == 400 && mentions_version(error.facts().http_body) && step_down({})) return;
      throw ConnectionError(error.cause() + both, error.facts());
    }
  }

  void refused(const RpcError& error) {
    const std::vector<std::string> theirs = revision_names(error.data()["supported"]);
    const bool modern_refusal = error.code() == rpc_code::unsupported_revision;
    if (theirs.empty()) {
      fail(error);
    } else {
      fail(no_common_revision(theirs));
    }
    if (modern_refusal && probe_) return;
    if ((!theirs.empty() || mentions_version(error.message())) && step_down(theirs)) return;
    if (const auto best = shared_modern(theirs); best && probes_ == 0) {
      probe(*best);
    } else if (probe_) {
      time_silence();
    }
  }

  bool step_down(const std::vector<std::string>& theirs) {
    const std::optional<Revision> older = shared(theirs.empty() ? our_revisions() : theirs, offered_);
    if (older) initialize(*older);
    return older.has_value();
  }

  void agree(Revision revision, const Json& result, const Json& info, Revision offered) {
    ServerDescription& server = agreed_.emplace();
    server.revision = revision;
    const auto tolerate = [&](const Violation& fault) {
      channel_->tolerate({DiagnosticKind::malformed_field, concat("serverInfo", fault.pointer, " ", fault.message)});
    };
    if (detail::Decoder decoder(tolerate); !info.is_null() && !decoder.read(info, server.info, {})) {
      decoder.tolerated();
      server.info = {.name = std::string(info["name"].string_or("")), .extra = info.is_object() ? info : Json()};
    }
    if (result["instructions"].is_string()) server.instructions = result["instructions"].as_string();
    server.capabilities = Capabilities(result["capabilities"], info, options_.assume);
    server.client_capabilities = declared_capabilities(options_, offered);
  }

  [[nodiscard]] std::vector<std::string> our_revisions() const {
    std::vector<std::string> ours;
    for (const Revision revision : all_revisions)
      if (speaks(revision)) ours.emplace_back(to_string(revision));
    return ours;
  }
  [[nodiscard]] VersionError no_common_revision(const std::vector<std::string>& theirs) const {
    return {our_revisions(), theirs};
  }
  /// The error to throw if nothing else succeeds.
  void fail(const auto& error) { failure_ = std::make_exception_ptr(error); }

  const Operation& operation_;
  std::shared_ptr<Channel> channel_;
  const ClientOptions& options_;
  Signal changed_;
  Timer silence_timer_;
  std::unique_ptr<Exchange> probe_;
  std::unique_ptr<Exchange> hello_;
  std::optional<Revision> offered_;
  std::optional<ServerDescription> agreed_;
  std::string probe_failure_;
  std::exception_ptr failure_;
  int probes_ = 0;
  bool silence_ = false;
};

}  // namespace

Async<ServerDescription> negotiate(const Operation& operation, std::shared_ptr<Channel> channel, Opening opening) {
  Negotiation negotiation(operation, std::move(channel));
  co_return co_await negotiation.run(opening);
}

}  // namespace parley::internal
