#pragma once

#include <exception>
#include <optional>
#include <type_traits>

#include "parley/call.hpp"

// Opt-in: calls as operations of the application's own Boost.Asio, 1.77 or later. Define PARLEY_STANDALONE_ASIO for the
// Asio that is not part of Boost.
#ifdef PARLEY_STANDALONE_ASIO
#include <asio/associated_cancellation_slot.hpp>
#include <asio/async_result.hpp>
#include <asio/executor_work_guard.hpp>
#include <asio/post.hpp>
#else
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#endif

namespace parley {
namespace detail {

#ifdef PARLEY_STANDALONE_ASIO
namespace host_asio = ::asio;
#else
namespace host_asio = ::boost::asio;
#endif

/// Asio hands over a value even with an error, so one that cannot be made from nothing is optional.
template <class T>
struct AsioResult {
  using Value = std::conditional_t<std::is_default_constructible_v<T>, T, std::optional<T>>;
  using Signature = void(std::exception_ptr, Value);

  static void complete(auto& handler, Outcome<T>& outcome) {
    std::move(handler)(outcome.error(), outcome ? Value(outcome.get()) : Value());
  }
};
template <>
struct AsioResult<void> {
  using Signature = void(std::exception_ptr);

  static void complete(auto& handler, Outcome<void>& outcome) { std::move(handler)(outcome.error()); }
};

template <class T>
struct StartAsioOperation {
  void operator()(auto handler, Call<T> call) const {
    auto slot = host_asio::get_associated_cancellation_slot(handler);
    if (slot.is_connected()) {
      // A tool that is cancelled may have run, which only terminal cancellation allows for.
      slot.assign([call](host_asio::cancellation_type type) {
        if ((type & host_asio::cancellation_type::terminal) != host_asio::cancellation_type::none) call.cancel();
      });
    }
    auto work = host_asio::make_work_guard(handler);
    call.then([handler = std::move(handler), work = std::move(work), slot](Outcome<T> outcome) mutable {
      const auto executor = work.get_executor();
      host_asio::post(executor, [handler = std::move(handler), work = std::move(work), slot,
                                 outcome = std::move(outcome)]() mutable {
        slot.clear();
        AsioResult<T>::complete(handler, outcome);
      });
    });
  }
};

}  // namespace detail

/// Takes the result of a call through a completion token, as `void(std::exception_ptr, T)`. The handler runs on its own
/// executor, whose context has work until then. Terminal cancellation cancels the call. A `Client` comes as a
/// `std::optional<Client>`.
template <class T, class Token>
auto async_get(const Call<T>& call, Token&& token) {
  return detail::host_asio::async_initiate<Token, typename detail::AsioResult<T>::Signature>(
      detail::StartAsioOperation<T>(), token, call);
}

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
/// g++ 12 frees temporaries of an awaited expression twice. Write `auto call = ...; co_await async_get(call, ...);`.
template <class T, class Token>
void async_get(Call<T>&& call, Token&& token) = delete;
#endif

}  // namespace parley
