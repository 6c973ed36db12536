#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/intrusive/list.hpp>

#include "client/runtime/loop.hpp"

namespace parley::internal {

/// The Asio context behind `shared_loop`. Use its objects only on the loop. Its handlers must not throw.
boost::asio::io_context& shared_io_context();

/// A descriptor that just had input, and is worth another try before the loop asks the system what is ready. By then
/// the next request has gone out, so the try delays nothing, and may find the reply. Use it only on the loop.
class BusyInput : public boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  /// Has `try_read` called once, before the loop next waits. `unlink` takes that back.
  void try_again_soon() noexcept;
  /// Returns whether anything came of it.
  virtual bool try_read() = 0;

 protected:
  ~BusyInput() = default;
};

}  // namespace parley::internal
