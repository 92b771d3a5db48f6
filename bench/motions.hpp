// The motions that snapshots are measured on, besides those of the tool's own benchmarks.
#pragma once

#include <memory>

#include "bench_motion.hpp"
#include "tracks/recording.hpp"

namespace bench {

using retcon::tool::Crowd;
using retcon::tool::Motion;
using retcon::tool::Pose;

inline constexpr int snapshot_rate = 20;

// Bullet's boxes and balls, which fall into a walled yard and are each thrown up again about once
// in 5 s.
Motion crates(const Crowd& crowd);
// Players who stand for a second or two, and run for as long, with sharp turns and jumps.
Motion runners(const Crowd& crowd);
// The same, but each stands for a minute on average.
Motion lull(const Crowd& crowd);

// For the `tracks` game.
std::shared_ptr<const tracks::Recording> recording_of(const Motion& motion);

}  // namespace bench
