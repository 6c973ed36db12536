#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parley/client.hpp"
#include "parley/fields.hpp"

namespace parley {

namespace internal {
class Operation;
}

/// A row of an extension's own method table. Its texts must be static, as those of a `constexpr` row are.
struct ExtensionMethod {
  std::string_view name{};
  std::string_view capability{};  ///< The path that the server must declare, such as "extensions.com.example/notes".
  MethodKind kind = MethodKind::effect;
  Revision first = all_revisions.front();
  Revision last = latest_revision;
  std::string_view subject{};   ///< The parameter that the `Mcp-Name` header mirrors.
  std::string_view entries{};   ///< For a list: the member of a page that holds them.
  std::string_view identity{};  ///< For a list: the member that names an entry, so that repeats are dropped.
  bool streams = false;         ///< For a `Feed`: it stays open, and is answered by notifications that name it.
};

/// A notification that an extension defines. Its texts must be static.
struct ExtensionNotification {
  std::string_view name{};
  std::string_view capability{};
  Revision first = all_revisions.front();
  /// The flag of `subscriptions/listen` that asks a modern server for it. Empty if it comes unasked.
  std::string_view filter{};
  /// The method whose cached results it makes stale. Such a notification works like a list change: a burst is merged
  /// into one callback, and one follows a reconnect, with empty parameters.
  std::string_view outdates{};
};

/// Reads what a server sent as Parley's own facades do. It lasts for the function that it is handed to.
class ResultReader {
 public:
  explicit ResultReader(const internal::Operation& operation) noexcept : operation_(operation) {}

  /// Sets aside what is malformed and optional, with a diagnostic. Throws `ProtocolError` if the value is unusable.
  template <class T>
  [[nodiscard]] T decode(const Json& json) const {
    auto value = detail::blank<T>();
    run_decoder([&](detail::Decoder& decoder) { return decoder.read(json, value, {}); });
    return value;
  }
  /// Reports a fault of the server's, and in strict mode throws it.
  void tolerate(DiagnosticKind kind, std::string message) const;
  /// Why this connection cannot honour an input schema's `x-mcp-header` annotations. Empty when it can.
  [[nodiscard]] std::string header_fault(const Json& input_schema) const;

 private:
  void run_decoder(const std::function<bool(detail::Decoder&)>& read) const;

  const internal::Operation& operation_;
};

/// The next request of a `Feed`. A list is followed through all of its pages, and its result is the array of entries.
struct FeedRequest {
  ExtensionMethod method{};
  Json params{};
  Duration delay{};           ///< Waited first.
  Json input_schema{};        ///< Its `x-mcp-header` annotations mirror `params["arguments"]` into headers.
  bool bypass_cache = false;  ///< Ask the server even if a fresh result is cached.
};

/// What a `Feed` can do. It lasts for the method that it is handed to.
class FeedContext : public ResultReader {
 public:
  using ResultReader::ResultReader;

  /// The server has accepted the subscription: the call that opens it returns, or it is active again.
  virtual void confirm() = 0;
  /// Queues a callback, which keeps `held` alive, in order with the client's other notifications. Returns false, and
  /// queues nothing, while `Limits::callback_queue_bytes` is used up.
  [[nodiscard]] virtual bool deliver(std::function<void()> callback, const Json& held) = 0;
  /// From now on, this stream counts as broken after so long without a message. At first that is the idle timeout.
  virtual void expect_message_within(Duration limit) = 0;
  /// Cancels this stream, so that the next request follows.
  virtual void restart() = 0;

 protected:
  ~FeedContext() = default;
};

/// The logic of a subscription that is kept up by requests, whether those are polls or streams. Parley sends one at a
/// time, connects again when it must, and backs off after a failure or the end of a stream.
///
/// The methods run on the connection's loop, one at a time, so they must not block. What one throws ends the
/// subscription, or fails the call that opens it if that has not been confirmed yet.
class Feed {
 public:
  virtual ~Feed() = default;

  /// Also asked after a request was lost.
  virtual FeedRequest next() = 0;
  virtual void on_result(const Json& result, FeedContext& context) = 0;
  /// For each notification that names the open stream.
  virtual void on_notification(std::string_view /*method*/, const Json& /*params*/, FeedContext& /*context*/) {}
  /// The server refused the request. Returning means to go on.
  virtual void on_error(const RpcError& error, FeedContext& /*context*/) { throw error; }
};

/// What a facade for an extension is written on: a cheap handle on a client, safe from any thread. Its calls take the
/// way of Parley's own, through the gate, the cache, timeouts, rounds of input and reconnects. A method whose
/// capability the server never declared throws `CapabilityError` and sends nothing.
class Extension {
 public:
  /// Makes a call's value from its result, on the connection's loop, so it must not block. An `Error` that it throws
  /// fails the call, and keeps its class. If the result came from the cache, the server is asked once more first.
  template <class T>
  using Read = std::function<T(const Json& result, const ResultReader& reader)>;

  /// The usual way to read a result: through its type's `fields`.
  template <class T>
  static T decode(const Json& result, const ResultReader& reader) {
    return reader.decode<T>(result);
  }

  explicit Extension(const Client& client) noexcept : session_(client.session_) {}

  /// Whether the gate lets this method through.
  [[nodiscard]] bool permits(const ExtensionMethod& method) const;
  /// Throws `CapabilityError` unless it does.
  void admit(const ExtensionMethod& method) const;
  /// The application's name for the server, or else the endpoint's. Never what the server calls itself.
  [[nodiscard]] std::string server_name() const;
  /// The endpoint's, for keeping them out of what a facade reports by itself.
  [[nodiscard]] Secrets secrets() const;

  /// One request, and its result.
  template <class T = Json>
  Call<T> request(const ExtensionMethod& method, Json params = {}, CallOptions options = {},
                  Read<T> read = decode<T>) const {
    return start(method, std::move(params), Pages::one, std::move(options), boxed(std::move(read)))
        .template as<unbox<T>>();
  }

  /// Every entry of every page, each once. `read` gets the array of them.
  template <class Item = Json>
  Call<std::vector<Item>> list(const ExtensionMethod& method, Json params = {}, CallOptions options = {},
                               Read<std::vector<Item>> read = decode<std::vector<Item>>) const {
    return start(method, std::move(params), Pages::all, std::move(options), boxed(std::move(read)))
        .template as<unbox<std::vector<Item>>>();
  }

  /// Runs `callback` with the parameters of each such notification.
  Call<Subscription> watch(const ExtensionNotification& notification, std::function<void(const Json& params)> callback,
                           SubscribeOptions options = {}) const;

  /// Runs a feed until the subscription is reset. `gate` is checked at once, and each request when its turn comes. The
  /// timeouts, headers and `meta` of `options.call` apply to each request.
  Call<Subscription> follow(const ExtensionMethod& gate, std::unique_ptr<Feed> feed,
                            SubscribeOptions options = {}) const;

 private:
  enum class Pages : std::uint8_t { one, all };
  using Box = std::shared_ptr<void>;

  template <class T>
  static Read<Box> boxed(Read<T> read) {
    return [read = std::move(read)](const Json& result, const ResultReader& reader) {
      return std::make_shared<T>(read(result, reader));
    };
  }
  template <class T>
  static T unbox(const Box& box) {
    return std::move(*static_cast<T*>(box.get()));
  }
  Call<Box> start(const ExtensionMethod& method, Json params, Pages pages, CallOptions options, Read<Box> read) const;

  std::shared_ptr<internal::Session> session_;
};

}  // namespace parley
