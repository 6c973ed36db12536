#include "transports/http/transfer.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "client/json/parse.hpp"
#include "parley/options.hpp"
#include "transports/http/sockets.hpp"

namespace parley::internal {
namespace {
// A large reply takes fewer system calls than with libcurl's 16 KiB, and still stays in the processor's cache.
constexpr long receive_buffer_bytes = 96 * 1024;
// Enough for several lost packets and a slow name server.
constexpr long connect_seconds = 30;
// Room for any error page. Only its start is shown.
constexpr std::size_t longest_error_body = Limits::mebibyte;
// About a millisecond's worth of small events, after which timers and cancellations get their turn.
constexpr std::size_t lines_per_turn = 1024;
// One read inflates to less, even at gzip's best ratio of 1,032 to 1.
constexpr std::size_t most_unparsed_bytes = 100 * Limits::mebibyte;

// A constant, so that it needs neither making nor freeing.
constexpr auto user_agent = [] {
  constexpr std::string_view product = "parley/";
  std::array<char, product.size() + std::string_view(version).size() + 1> text{};
  std::ranges::copy(std::string_view(version), std::ranges::copy(product, text.begin()).out);
  return text;
}();

bool may_use_tls_proxy(const Route& route) {
  const auto is_tls = [](const char* url) { return url != nullptr && lower_case(url).starts_with("https:"); };
  if (route.proxy) return is_tls(route.proxy->c_str());
  constexpr std::array names{"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"};
  return std::ranges::any_of(names, [&](const char* name) { return is_tls(std::getenv(name)); });
}

/// Some servers label JSON as an event stream, or the reverse. Neither can start as the other does.
bool starts_event_stream(std::string_view start, bool labelled_so) {
  if (start.starts_with('{') || start.starts_with('[')) return false;
  return labelled_so || start.starts_with("data:") || start.starts_with("event:") || start.starts_with("id:");
}

}  // namespace

std::string_view verb_name(Verb verb) noexcept {
  constexpr std::array<std::string_view, 3> verbs{"GET", "POST", "DELETE"};
  return verbs[static_cast<std::size_t>(verb)];
}

void Transfer::set(CURLoption option, auto value) {
  if (const CURLcode code = curl_easy_setopt(easy_.get(), option, value); code != CURLE_OK)
    throw UsageError(concat("libcurl refused ", curl_easy_option_by_id(option)->name, ": ", curl_easy_strerror(code)));
}

Transfer::Transfer(std::shared_ptr<Multi> multi, const Route& route, const Url& url, std::size_t limit)
    : multi_(std::move(multi)), limit_(limit), port_(url.port), parser_(limit) {
  if (!easy_) throw std::bad_alloc();
  set(CURLOPT_PRIVATE, static_cast<Multi::Request*>(this));
  set(CURLOPT_ERRORBUFFER, error_.data());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // Or abandoning a request waits for its name lookup.
  set(CURLOPT_ACCEPT_ENCODING, "gzip");
  set(CURLOPT_BUFFERSIZE, receive_buffer_bytes);
  set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_OPENSOCKETFUNCTION, on_open);
  set(CURLOPT_CLOSESOCKETFUNCTION, Multi::close);
  set(CURLOPT_CLOSESOCKETDATA, multi_.get());
  set(CURLOPT_PREREQFUNCTION, on_send);
  set(CURLOPT_HEADERFUNCTION, on_header);
  set(CURLOPT_WRITEFUNCTION, on_body);
  for (const CURLoption data : {CURLOPT_OPENSOCKETDATA, CURLOPT_PREREQDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA})
    set(data, this);
  set_route(route, url);
}

Transfer::~Transfer() {
  if (running_) multi_->remove(easy_.get());
}

void Transfer::set_route(const Route& route, const Url& url) {
  const auto set_text = [this](CURLoption option, const std::string& text) {
    if (!text.empty()) set(option, text.c_str());
  };
  set_text(CURLOPT_UNIX_SOCKET_PATH, route.unix_socket);
  if (route.proxy || url.loopback() || !route.unix_socket.empty()) {
    set(CURLOPT_PROXY, route.proxy.value_or("").c_str());
    set(CURLOPT_NOPROXY, "");
  }
  if (!url.secure()) return;
  if (route.http2) {
    set(CURLOPT_PIPEWAIT, 1L);
  } else {
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  }
  set(CURLOPT_USERAGENT, user_agent.data());  // For a proxy's CONNECT.
  // Shared authorities would judge a proxy's certificate too, which is for the system's to do.
  if (route.tls.ca_file.empty() || !may_use_tls_proxy(route))
    authorities_ = share_authorities(easy_.get(), route.tls.ca_file);
  if (!authorities_ && !route.tls.ca_file.empty()) {
    set(CURLOPT_CAINFO, route.tls.ca_file.c_str());
    curl_easy_setopt(easy_.get(), CURLOPT_CAPATH, nullptr);
  }
  // On Windows libcurl would refuse a private authority for having no revocation list, and a build of it with OpenSSL
  // would not trust the system's store.
  const bool system_trust = !authorities_ && route.tls.ca_file.empty();
  set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT} | (system_trust ? long{CURLSSLOPT_NATIVE_CA} : 0L));
  set_text(CURLOPT_SSLCERT, route.tls.certificate_file);
  set_text(CURLOPT_SSLKEY, route.tls.key_file);
  set(CURLOPT_KEYPASSWD, route.tls.key_password.c_str());  // Even if empty, or OpenSSL asks on the terminal.
}

void Transfer::confine(Zone nearest, std::chrono::milliseconds timeout) {
  nearest_ = nearest;
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(timeout.count()));
}

void Transfer::use_new_connection(bool wanted) {
  if (std::exchange(new_connection_, wanted) != wanted) set(CURLOPT_FRESH_CONNECT, wanted ? 1L : 0L);
}

void Transfer::start(Verb verb, const Url& url, std::string_view body, bool repeatable, const SsePosition& position) {
  if (url_ != url.text) {
    // Or libcurl parses it again for each request.
    parsed_url_.reset(curl_url());
    curl_url_set(parsed_url_.get(), CURLUPART_URL, (url_ = url.text).c_str(), 0);
    set(CURLOPT_URL, nullptr);  // Its own copy of the last one.
    set(CURLOPT_CURLU, parsed_url_.get());
  }
  if (std::exchange(verb_, verb) != verb) {
    set(CURLOPT_HTTPGET, 1L);
    set(CURLOPT_CUSTOMREQUEST, verb == Verb::remove ? verb_name(verb).data() : nullptr);
  }
  if (verb == Verb::post) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    set(CURLOPT_POSTFIELDS, body.data());
  }
  // libcurl's time for a small request goes mostly into formatting headers, and it formats its own twice.
  headers_.add("User-Agent", user_agent.data());
  headers_.add("Accept-Encoding", "gzip");
  if (body.size() >= Limits::mebibyte) headers_.suppress("Expect");
  header_list_.resize(headers_.size());
  for (std::size_t at = 0; at < headers_.size(); ++at) header_list_[at] = {headers_.line(at), &header_list_[at] + 1};
  header_list_.back().next = nullptr;
  set(CURLOPT_HTTPHEADER, header_list_.data());

  repeatable_ = repeatable;
  too_large_ = too_near_ = body_started_ = false;
  lines_before_turn_ = 0;
  sends_ = 0;
  head_ = {};
  body_.clear();
  parser_.restart(position);
  events_.clear();
  multi_->add(easy_.get());
  running_ = true;
}

void Transfer::end(CURLcode result) noexcept {
  result_ = result;
  paused_ = false;
  running_ = false;
  multi_->remove(easy_.get());
}

curl_socket_t Transfer::on_open(void* self, curlsocktype /*purpose*/, curl_sockaddr* address) noexcept {
  Transfer& transfer = *static_cast<Transfer*>(self);
  if (transfer.nearest_ != Zone::this_machine) {
    // Checked here because a name can change its address after it was looked up. Another port is a proxy's.
    const SocketAddress peer = read_socket_address(address->addr, address->addrlen);
    if (peer.port == transfer.port_ && zone_of(peer.address) < transfer.nearest_) {
      transfer.too_near_ = true;
      return CURL_SOCKET_BAD;
    }
  }
  return transfer.multi_->open(*address);
}

// libcurl sends a request again by itself when a kept connection dies before any reply.
int Transfer::on_send(void* self, char* /*peer*/, char* /*local*/, int /*peer_port*/, int /*local_port*/) noexcept {
  Transfer& transfer = *static_cast<Transfer*>(self);
  return ++transfer.sends_ == 1 || transfer.repeatable_ ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

std::size_t Transfer::on_header(char* bytes, std::size_t /*one*/, std::size_t size, void* self) noexcept {
  Transfer& transfer = *static_cast<Transfer*>(self);
  transfer.head_.read_line({bytes, size});
  if (transfer.streaming()) transfer.multi_->wake_soon(transfer);
  return size;
}

std::size_t Transfer::on_body(char* bytes, std::size_t /*one*/, std::size_t size, void* self) noexcept {
  try {
    return static_cast<Transfer*>(self)->take_body({bytes, size}) ? size : CURL_WRITEFUNC_ERROR;
  } catch (const std::bad_alloc&) {
    return CURL_WRITEFUNC_ERROR;
  }
}

bool Transfer::take_body(std::string_view bytes) {
  if (!std::exchange(body_started_, true) && head_.ok())
    head_.event_stream = starts_event_stream(trim_space(bytes), head_.event_stream);
  if (streaming()) return take_events(bytes);
  const std::size_t limit = head_.ok() ? limit_ : longest_error_body;
  const std::size_t expected = std::max(head_.content_length, body_.size() + bytes.size());
  too_large_ = expected > limit;
  if (!too_large_) make_room(body_, expected);
  body_ += bytes;
  return !too_large_;
}

bool Transfer::take_events(std::string_view bytes) {
  multi_->wake_soon(*this);
  if (unparsed_.empty() && parser_.lines() - lines_before_turn_ < lines_per_turn) {
    parser_.feed(bytes, events_);
    return true;
  }
  unparsed_bytes_ += unparsed_.emplace_back(bytes).capacity() + sizeof(std::string);
  too_large_ = unparsed_bytes_ > most_unparsed_bytes;
  return !too_large_;
}

void Transfer::wake() {
  lines_before_turn_ = parser_.lines();
  set_paused(!unparsed_.empty());
  // A timer, because deferred jobs would run before the loop looks at anything else.
  if (!unparsed_.empty()) next_turn_.start(std::chrono::milliseconds(0), [this] { parse_more(); });
  progress_.raise();
}

void Transfer::parse_more() {
  parser_.feed(unparsed_.front(), events_);
  unparsed_bytes_ -= unparsed_.front().capacity() + sizeof(std::string);
  unparsed_.pop_front();
  wake();
}

void Transfer::set_paused(bool paused) noexcept {
  if (running_ && std::exchange(paused_, paused) != paused)
    curl_easy_pause(easy_.get(), paused ? CURLPAUSE_RECV : CURLPAUSE_CONT);
}

std::string Transfer::failure() const {
  if (too_near_ && !sent()) return "its address is private or on this machine";
  if (too_large_) return "the response is too large";
  if (result_ == CURLE_ABORTED_BY_CALLBACK) return "the connection closed before any reply";
  return excerpt(error_.front() != '\0' ? error_.data() : curl_easy_strerror(result_), CURL_ERROR_SIZE);
}

std::string Transfer::peer_address() const {
  const char* address = nullptr;
  curl_easy_getinfo(easy_.get(), CURLINFO_PRIMARY_IP, &address);
  return address != nullptr ? address : "";
}

std::optional<std::chrono::seconds> Transfer::retry_after() const {
  curl_off_t seconds = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_RETRY_AFTER, &seconds);
  return seconds > 0 ? std::optional<std::chrono::seconds>(seconds) : std::nullopt;
}

}  // namespace parley::internal
