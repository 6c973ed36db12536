#pragma once

#include <boost/asio/io_context.hpp>

#include "client/runtime/loop.hpp"

namespace parley::internal {

/// The Asio context behind `shared_loop`. Use its objects only on the loop. Its handlers must not throw.
boost::asio::io_context& shared_io_context();

}  // namespace parley::internal
