#pragma once

#include <concepts>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "parley/elicitation.hpp"
#include "parley/sampling.hpp"

namespace parley {

/// A folder or file that the server may work in.
struct Root {
  std::string uri{};  ///< Starts with `file://`.
  std::optional<std::string> name{};
  Json meta{};

  void fields(auto& field) {
    field("uri", uri);
    field("name", name);
    field.sparse("_meta", meta);
  }
};

/// The server asks for the roots.
struct RootsRequest {
  Json meta{};
  std::string server{};  ///< The `ClientOptions::name` of the client that got it.

  void fields(auto& field) { field.sparse("_meta", meta); }
};

namespace detail {
template <class Result>
class ReplySink {
 public:
  virtual ~ReplySink() = default;
  virtual void succeed(const Result& result) = 0;
  virtual void fail(std::exception_ptr error) = 0;
  [[nodiscard]] virtual std::stop_token stop_token() const = 0;
};
}  // namespace detail

/// The way to answer a server's request later. Copy it to any thread and keep it as long as you like. The first answer
/// counts. If every copy is dropped without one, the request fails.
template <class Result>
class Reply {
 public:
  explicit Reply(std::shared_ptr<detail::ReplySink<Result>> sink) : sink_(std::move(sink)) {}

  void operator()(const Result& result) const { sink_->succeed(result); }
  void fail(const RpcError& error) const { sink_->fail(std::make_exception_ptr(error)); }
  void fail(std::exception_ptr error) const { sink_->fail(std::move(error)); }
  /// Stopped when nobody waits for the answer any more.
  [[nodiscard]] std::stop_token stop_token() const { return sink_->stop_token(); }

 private:
  std::shared_ptr<detail::ReplySink<Result>> sink_;
};

/// Answers one kind of request from the server. Made from `Result(const Request&)`, or from
/// `void(const Request&, Reply<Result>)` to answer later. It runs as a callback, perhaps several times at once, and may
/// block or make calls on the same client. The request lasts until it returns.
template <class Request, class Result>
class Handler {
 public:
  Handler() = default;
  template <std::invocable<const Request&, Reply<Result>> Later>
  Handler(Later later) : function_(std::move(later)) {}
  template <std::invocable<const Request&> Now>
  Handler(Now now)
      : function_([now = std::move(now)](const Request& request, const Reply<Result>& reply) mutable {
          reply(now(request));
        }) {}

  explicit operator bool() const noexcept { return static_cast<bool>(function_); }
  void operator()(const Request& request, Reply<Result> reply) const { function_(request, std::move(reply)); }

 private:
  std::function<void(const Request&, Reply<Result>)> function_;
};

/// What this client can do for a server. It declares exactly the capabilities whose handlers are set.
struct Handlers {
  Handler<FormRequest, ElicitResult> form{};            ///< `elicitation.form`
  Handler<UrlRequest, ElicitResult> url{};              ///< `elicitation.url`
  Handler<SamplingRequest, SamplingResult> sampling{};  ///< `sampling`
  /// `sampling.tools`. It also gets requests without tools when `sampling` is not set.
  Handler<SamplingRequest, SamplingResult> sampling_with_tools{};
  Handler<RootsRequest, std::vector<Root>> roots{};  ///< `roots`. See `Client::roots_changed`.
};

}  // namespace parley
