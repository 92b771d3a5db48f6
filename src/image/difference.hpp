// Says what a differing word of two images stands for.
#pragma once

#include "base/message.hpp"
#include "image/image.hpp"

namespace retcon::core {

// Where each of two states is, such as "here" and "on machine 1".
struct Sides {
  retcon_tick tick;  // whose step made them
  const char* ours;
  const char* theirs;
};

// All the words before `index` are equal.
retcon_difference name_difference(const Sides& sides, const Image& ours, std::size_t index,
                                  std::uint64_t their_word);
retcon_difference first_difference(const Sides& sides, const Image& ours, const Image& theirs);
retcon_difference unnamed_difference(const Sides& sides);
retcon_difference untold_difference(retcon_tick tick, const char* region,
                                    const History::Untold& untold);

}  // namespace retcon::core
