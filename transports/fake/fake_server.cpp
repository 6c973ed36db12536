#include "parley/testing/fake_server.hpp"
