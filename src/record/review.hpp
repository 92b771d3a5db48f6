// What can be learnt from recordings without their game. Each takes the memory that it needs, and
// returns why it failed, if that was for another reason.
#pragma once

#include "record/reel.hpp"

namespace retcon::core {

struct LogListener {
  void* context;
  void (*figure)(void* context, const retcon_figure* figure);
  void (*event)(void* context, const retcon_event* event);
};

Message read_log(const Reel& reel, const LogListener& listener, Memory& memory);
Message compare_reels(const Reel& ours, const Reel& theirs, retcon_difference& difference,
                      Memory& memory);

}  // namespace retcon::core
