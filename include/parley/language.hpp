#pragma once

// Comes first in the other headers, so that an older standard gives one message.
#if __cplusplus < 202002L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 202002L)
#error "Parley needs C++20: compile with -std=c++20, or link a parley:: target in CMake"
// Compilers go on after #error, but stop at a missing file.
#include <Parley needs C++20>
#endif

#include <version>
#ifndef __cpp_lib_jthread
#error \
    "Parley needs std::stop_token. With libc++ 18 or 19, as in Xcode 16, compile and link with -fexperimental-library"
#endif
