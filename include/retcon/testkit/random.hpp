#pragma once

#include "retcon/random.hpp"

namespace retcon::testkit {

using retcon::Random;

}  // namespace retcon::testkit
