#include <dlfcn.h>

#include "transports/http/libraries.hpp"

void parley::internal::keep_library_loaded(const void* address) noexcept {
  Dl_info library{};
  if (dladdr(address, &library) == 0) return;
  if (void* const handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) dlclose(handle);
}
