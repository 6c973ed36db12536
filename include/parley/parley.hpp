#pragma once

#include "parley/client.hpp"
#include "parley/dial.hpp"
#include "parley/error.hpp"
#include "parley/fields.hpp"
#include "parley/json.hpp"
#include "parley/logout.hpp"
#include "parley/spawn.hpp"
