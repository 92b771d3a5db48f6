// The conditions that a simulated match is played under.
#pragma once

#include <cstdint>
#include <vector>

#include "retcon/impairment.h"
#include "retcon/options.hpp"

namespace retcon::testkit {

using LinkModel = retcon_impairment;

// Replaces the model of one direction.
struct LinkOverride {
  MachineId from = 0;
  MachineId to = 0;
  LinkModel link = {};
};

struct MachineModel {
  MachineId id = 0;
  double clock_rate = 1;  // 1.01: its clock runs 1% fast
  double start_ms = 0;
  double frame_rate = 0;  // updates per second of its own clock; 0: the tick rate
};

// Something that happens at a time since the run began.
struct Incident {
  enum class Kind {
    cut,             // drops everything that `machine` sends to `to`
    heal,            // carries it again
    kill,            // `machine` vanishes without a word
    leave,           // it leaves in good order
    freeze,          // it is not updated for `for_ms`, while its clock runs and its packets queue
    set_input_delay  // its players' delay becomes `ticks`
  };

  double at_ms = 0;
  Kind kind = Kind::cut;
  MachineId machine = 0;
  MachineId to = 0;
  double for_ms = 0;
  int ticks = 0;
};

struct Scenario {
  Options options = {};  // for every machine; the simulator sets `machine` and `nonce`
  std::uint64_t seed = 1;
  LinkModel link = {};  // every direction of every link
  std::vector<LinkOverride> overrides = {};
  std::vector<MachineModel> machines = {};
  std::vector<Incident> incidents = {};
};

}  // namespace retcon::testkit
