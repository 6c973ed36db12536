#pragma once

#include <map>
#include <parley/parley.hpp>
#include <string_view>

#include "measure.hpp"

namespace bench {

using Workloads = std::map<std::string_view, void (*)(const Task&)>;

/// Ways to call a tool, by shape.
Workloads call_workloads();
/// Everything else.
Workloads other_workloads();

parley::Endpoint endpoint_of(const Task& task);
inline parley::Client connect_to(const Task& task) { return parley::connect(endpoint_of(task)); }

}  // namespace bench
