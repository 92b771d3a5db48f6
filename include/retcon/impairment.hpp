// How bad a link is made on purpose, in the simulator or on a real socket.
#pragma once

#include "retcon/impairment.h"

namespace retcon {

using Impairment = retcon_impairment;

}  // namespace retcon
