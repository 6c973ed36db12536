#include "transports/http/multi.hpp"

#include <algorithm>
#include <utility>

#include "client/base/text.hpp"
#include "parley/error.hpp"
#include "transports/http/libraries.hpp"
#include "transports/http/sockets.hpp"

namespace parley::internal {
namespace {

// libcurl's default follows the number of transfers just then, which closes connections between bursts.
constexpr long most_idle_connections = 512;

CURLM* new_multi_handle() {
  CURLM* const handle = start_libcurl() ? curl_multi_init() : nullptr;
  if (handle == nullptr) throw ConnectionError("libcurl could not start", {.delivery = Delivery::not_sent});
  return handle;
}

Multi::Request* request_of(CURL* easy) noexcept {
  void* request = nullptr;
  curl_easy_getinfo(easy, CURLINFO_PRIVATE, &request);
  return static_cast<Multi::Request*>(request);
}

}  // namespace

Multi::Multi(Loop& loop) : loop_(loop), handle_(new_multi_handle()) {
  curl_multi_setopt(handle_, CURLMOPT_SOCKETFUNCTION, on_socket);
  curl_multi_setopt(handle_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(handle_, CURLMOPT_TIMERFUNCTION, on_timer);
  curl_multi_setopt(handle_, CURLMOPT_TIMERDATA, this);
  curl_multi_setopt(handle_, CURLMOPT_MAXCONNECTS, most_idle_connections);
}

Multi::~Multi() { curl_multi_cleanup(handle_); }

// libcurl's own limit counts whole seconds, and rounds them differently from one version to the next.
bool Multi::retire_idle_connections(std::chrono::milliseconds longest_idle) {
  if (const TimePoint now = loop_.now(); now - idle_after_ >= longest_idle) shut_down_idle_sockets(now, longest_idle);
  std::erase_if(retiring_, shows_its_end);
  return retiring_.empty();
}

void Multi::shut_down_idle_sockets(TimePoint now, std::chrono::milliseconds longest_idle) {
  idle_after_ = now;
  for (auto& [socket, entry] : sockets_) {
    if (!entry.idle_since) continue;
    if (now - *entry.idle_since < longest_idle) {
      idle_after_ = std::min(idle_after_, *entry.idle_since);
    } else {
      retiring_.push_back(socket);
      shut_down_socket(socket);
      entry.idle_since.reset();
    }
  }
}

void Multi::add(CURL* easy) {
  if (const CURLMcode code = curl_multi_add_handle(handle_, easy); code != CURLM_OK)
    throw ConnectionError(concat("libcurl: ", curl_multi_strerror(code)), {.delivery = Delivery::not_sent});
}

void Multi::wake_soon(Request& request) noexcept {
  if (!request.is_linked()) to_wake_.push_back(request);
}

curl_socket_t Multi::open(const curl_sockaddr& address) noexcept {
  const int socket = open_socket(address.family, address.socktype, address.protocol);
  if (socket >= 0) sockets_[socket] = {.watch = nullptr, .ours = true, .idle_since = loop_.now()};
  return static_cast<curl_socket_t>(socket);
}

int Multi::close(void* self, curl_socket_t socket) noexcept {
  Multi& multi = *static_cast<Multi*>(self);
  multi.sockets_.erase(static_cast<int>(socket));
  std::erase(multi.retiring_, static_cast<int>(socket));
  return close_socket(static_cast<int>(socket));
}

int Multi::on_socket(CURL* easy, curl_socket_t socket, int what, void* self, void* /*unused*/) noexcept {
  try {
    static_cast<Multi*>(self)->watch(easy, static_cast<int>(socket), what);
  } catch (const std::exception&) {
    // Returning -1 would end every transfer for good. This way only the one on this socket runs out of time.
  }
  return 0;
}

void Multi::watch(CURL* easy, int socket, int what) {
  Socket& entry = sockets_[socket];
  entry.idle_since.reset();
  if (what == CURL_POLL_REMOVE) {
    const Request* const request = request_of(easy);
    if (request == nullptr || !request->paused()) entry.idle_since = loop_.now();
    if (entry.watch) entry.watch->stop();
    if (!entry.ours) sockets_.erase(socket);
    return;
  }
  if (!entry.watch) {
    entry.watch = std::make_unique<Watch>(loop_, socket, [this, socket](Readiness ready) {
      act(static_cast<curl_socket_t>(socket),
          (ready.read ? CURL_CSELECT_IN : 0) | (ready.write ? CURL_CSELECT_OUT : 0));
    });
  }
  entry.watch->want({.read = (what & CURL_POLL_IN) != 0, .write = (what & CURL_POLL_OUT) != 0});
}

int Multi::on_timer(CURLM* /*handle*/, long milliseconds, void* self) noexcept {
  Multi& multi = *static_cast<Multi*>(self);
  multi.timer_.stop();
  if (milliseconds > 0) {
    multi.timer_.start(std::chrono::milliseconds(milliseconds), [&multi] { multi.act(CURL_SOCKET_TIMEOUT, 0); });
  } else if (milliseconds == 0 && !std::exchange(multi.action_deferred_, true)) {
    multi.loop_.defer([weak = multi.weak_from_this()] {
      const std::shared_ptr<Multi> current = weak.lock();
      if (current && std::exchange(current->action_deferred_, false)) current->act(CURL_SOCKET_TIMEOUT, 0);
    });
  }
  return 0;
}

void Multi::act(curl_socket_t socket, int events) {
  const std::shared_ptr<Multi> keep = shared_from_this();
  int count = 0;
  curl_multi_socket_action(handle_, socket, events, &count);
  while (const CURLMsg* const message = curl_multi_info_read(handle_, &count)) {
    Request& request = *request_of(message->easy_handle);
    request.end(message->data.result);
    wake_soon(request);
  }
  while (!to_wake_.empty()) {
    Request& request = to_wake_.front();
    request.unlink();
    request.wake();
  }
}

}  // namespace parley::internal
