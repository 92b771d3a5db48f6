// When a server judges shots.
#include "match/server.hpp"

namespace retcon::core {

int Server::snapshot_depth() const {
  Fine span = 0;
  for (const Schema::Type& type : schema_.types()) {
    if (type.is_rewound) span = std::max(span, type.compensation_window);
  }
  return depth_for(span);
}

bool Server::describe_frame(Sight& sight) {
  sight.glance = {stepped_time()};
  return true;
}

void Server::judge_shots(Tick tick) {
  const InCallback guard(*this);
  World& live = timeline_.history().live();
  live.tick = tick;
  umpire_.set_time(now_us());
  umpire_.judge(own_stand_, live, tick, step_inputs_.present, timeline_.over());
  for (Guest& guest : guests_.first(config_.machines)) {
    if (tick < guest.visit.leaves)
      umpire_.judge(guest.stand, live, tick, step_inputs_.present, timeline_.over());
  }
}

}  // namespace retcon::core
