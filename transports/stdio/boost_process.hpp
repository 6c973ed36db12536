#pragma once

// Boost.Process without Boost.Filesystem. Version 1.81 forgets the first two includes.
#define BOOST_PROCESS_USE_STD_FS
#include <boost/optional.hpp>
#include <boost/type_traits.hpp>

#include <boost/process/v2/process.hpp>
