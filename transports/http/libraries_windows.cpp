#include <windows.h>

#include "transports/http/libraries.hpp"

void parley::internal::keep_library_loaded(const void* address) noexcept {
  HMODULE library = nullptr;
  ::GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       static_cast<const wchar_t*>(address), &library);
}
