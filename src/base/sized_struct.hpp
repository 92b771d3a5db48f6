#pragma once

#include "retcon/detail/sized_struct.hpp"

namespace retcon::core {

using detail::reaches;
using detail::read_sized;
using detail::write_sized;

}  // namespace retcon::core
