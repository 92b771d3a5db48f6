// The game's own messages between a server and its clients.
#pragma once

#include <cstddef>
#include <span>

#include "retcon/options.hpp"

namespace retcon {

enum class Delivery : retcon_delivery {
  reliable = RETCON_DELIVERY_RELIABLE,
  unreliable = RETCON_DELIVERY_UNRELIABLE
};

struct Message {
  MachineId from = no_machine;
  Delivery delivery = Delivery::reliable;
  std::span<const std::byte> data = {};  // valid until the next message is taken
};

}  // namespace retcon
