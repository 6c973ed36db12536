#include "transports/http/multi.hpp"

#include <utility>

#include "client/base/text.hpp"
#include "parley/error.hpp"
#include "transports/http/sockets.hpp"

namespace parley::internal {
namespace {

// libcurl's default follows the number of transfers just then, which closes connections between bursts.
constexpr long most_idle_connections = 512;

CURLM* new_multi_handle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* const handle = started == CURLE_OK ? curl_multi_init() : nullptr;
  if (handle == nullptr) throw ConnectionError("libcurl could not start", {.delivery = Delivery::not_sent});
  return handle;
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

void Multi::add(CURL* easy) {
  if (const CURLMcode code = curl_multi_add_handle(handle_, easy); code != CURLM_OK)
    throw ConnectionError(concat("libcurl: ", curl_multi_strerror(code)), {.delivery = Delivery::not_sent});
}

void Multi::wake_soon(Request& request) noexcept {
  if (!request.is_linked()) to_wake_.push_back(request);
}

curl_socket_t Multi::open(const curl_sockaddr& address) noexcept {
  const int socket = open_socket(address.family, address.socktype, address.protocol);
  if (socket >= 0) sockets_[socket] = {.watch = nullptr, .ours = true};
  return socket;
}

int Multi::close(void* self, curl_socket_t socket) noexcept {
  static_cast<Multi*>(self)->sockets_.erase(socket);
  return close_socket(socket);
}

int Multi::on_socket(CURL* /*easy*/, curl_socket_t socket, int what, void* self, void* /*unused*/) noexcept {
  try {
    static_cast<Multi*>(self)->watch(socket, what);
  } catch (const std::exception&) {
    // Returning -1 would end every transfer for good. This way only the one on this socket runs out of time.
  }
  return 0;
}

void Multi::watch(curl_socket_t socket, int what) {
  Socket& entry = sockets_[socket];
  if (what == CURL_POLL_REMOVE) {
    if (entry.watch) entry.watch->stop();
    if (!entry.ours) sockets_.erase(socket);
    return;
  }
  if (!entry.watch) {
    entry.watch = std::make_unique<Watch>(loop_, socket, [this, socket](Readiness ready) {
      act(socket, (ready.read ? CURL_CSELECT_IN : 0) | (ready.write ? CURL_CSELECT_OUT : 0));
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
    void* request = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &request);
    static_cast<Request*>(request)->end(message->data.result);
    wake_soon(*static_cast<Request*>(request));
  }
  while (!to_wake_.empty()) {
    Request& request = to_wake_.front();
    request.unlink();
    request.wake();
  }
}

}  // namespace parley::internal
