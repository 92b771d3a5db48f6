// Rolls a physics engine back among peers, and compares the result with an offline run.
#include <cinttypes>
#include <cstdio>
#include <string_view>

#include "physics/comparison.hpp"

int main(int argc, char** argv) {
  const std::string_view engine = argc == 2 ? argv[1] : "";
  if (engine != "box2d" && engine != "bullet") {
    std::fputs("usage: retcon-physics box2d|bullet\n", stderr);
    return 2;
  }
  const physics::Setup setup = {engine == "box2d" ? physics::make_box2d_yard
                                                  : physics::make_bullet_yard};
  const auto compared = physics::compare_with_offline(setup);
  if (!compared) {
    std::fprintf(stderr, "retcon-physics: %s\n", compared.error().message.c_str());
    return 1;
  }

  std::printf("offline  %016" PRIx64 "  %" PRId64 " ticks, at most %zu of %zu heap bytes\n",
              compared->offline_hash, setup.ticks, compared->heap.peak_used_bytes,
              setup.heap_bytes);
  bool equal = true;
  for (int peer = 0; peer < physics::players; ++peer) {
    const retcon_stats& stats = compared->peer_stats[peer];
    std::printf("peer %d   %016" PRIx64 "  %" PRId64 " rollbacks, %" PRId64 " ticks run again\n",
                peer, compared->peer_hashes[peer], stats.rollbacks, stats.replayed_ticks);
    equal = equal && compared->peer_hashes[peer] == compared->offline_hash;
  }
  std::puts(equal ? "The peers equal the offline run." : "The peers differ from the offline run.");
  return equal ? 0 : 1;
}
