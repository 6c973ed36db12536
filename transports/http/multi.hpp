#pragma once

#include <curl/curl.h>

#include <boost/intrusive/list.hpp>
#include <memory>
#include <unordered_map>
#include <vector>

#include "client/runtime/loop.hpp"

namespace parley::internal {

/// Drives libcurl on a loop, and keeps the connections that its transfers share. It lasts while one of them
/// does. Use it only on the loop.
class Multi : public std::enable_shared_from_this<Multi> {
 public:
  /// What an easy handle's `CURLOPT_PRIVATE` points to.
  class Request : public boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
   public:
    /// The handle has ended. This only records it.
    virtual void end(CURLcode result) noexcept = 0;
    /// Comes after `end` or `wake_soon`, outside libcurl, so it may do anything.
    virtual void wake() = 0;
    /// Whether it still needs its connection, although libcurl has stopped watching it.
    [[nodiscard]] virtual bool paused() const noexcept = 0;

   protected:
    ~Request() = default;
  };

  explicit Multi(Loop& loop);
  Multi(const Multi&) = delete;
  Multi& operator=(const Multi&) = delete;
  ~Multi();

  [[nodiscard]] Loop& loop() const noexcept { return loop_; }
  /// Ends the connections that have been idle for this long. Returns whether libcurl is sure to choose none of them.
  [[nodiscard]] bool retire_idle_connections(std::chrono::milliseconds longest_idle);

  void add(CURL* easy);
  void remove(CURL* easy) noexcept { curl_multi_remove_handle(handle_, easy); }

  /// These three are for libcurl's callbacks. A socket that is opened here stays registered between requests.
  void wake_soon(Request& request) noexcept;
  curl_socket_t open(const curl_sockaddr& address) noexcept;
  static int close(void* self, curl_socket_t socket) noexcept;

 private:
  struct Socket {
    std::unique_ptr<Watch> watch;
    bool ours = false;
    std::optional<TimePoint> idle_since{};
  };

  static int on_socket(CURL* easy, curl_socket_t socket, int what, void* self, void* unused) noexcept;
  static int on_timer(CURLM* handle, long milliseconds, void* self) noexcept;
  void shut_down_idle_sockets(TimePoint now, std::chrono::milliseconds longest_idle);
  void watch(CURL* easy, int socket, int what);
  void act(curl_socket_t socket, int events);

  Loop& loop_;
  CURLM* handle_;
  std::unordered_map<int, Socket> sockets_;
  boost::intrusive::list<Request, boost::intrusive::constant_time_size<false>> to_wake_;
  Timer timer_{loop_};
  bool action_deferred_ = false;
  std::vector<int> retiring_;  ///< Shut down, but libcurl may not see that yet.
  TimePoint idle_after_{};     ///< No socket has been idle since before this.
};

}  // namespace parley::internal
