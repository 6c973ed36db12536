#pragma once

#include <boost/asio/io_context.hpp>

#include "client/runtime/loop.hpp"

namespace parley::internal {

/// The Asio context behind `shared_loop`. Use its objects only on the loop. Its handlers must not throw.
boost::asio::io_context& shared_io_context();

/// On the loop: runs a job just before it next looks for I/O, which is after the next request has gone out.
void before_next_poll(Job job);

}  // namespace parley::internal
