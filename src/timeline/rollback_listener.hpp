#pragma once

#include "base/types.hpp"

namespace retcon::core {

// For what is kept beside the state, and must be doubted when that is restored.
class RollbackListener {
 public:
  // The ticks from `tick` on are about to be stepped again.
  virtual void roll_back(Tick tick) = 0;

 protected:
  ~RollbackListener() = default;
};

}  // namespace retcon::core
