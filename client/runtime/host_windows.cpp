// Windows has neither signal masks nor `fork`.
#include "client/runtime/host.hpp"

namespace parley::internal {

std::thread start_thread(std::function<void()> body) { return std::thread(std::move(body)); }

void on_fork_in_child(void (* /*action*/)()) noexcept {}

}  // namespace parley::internal
