// What a game supplies to become a program, with or without a window.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "retcon/match.hpp"
#include "window/launch.hpp"

namespace window {

class Canvas;
class Controls;
class Mixer;

struct KeyHint {
  const char* keys;
  const char* action;
};

struct About {
  const char* name;
  const char* refusal_hint;  // what must be equal on all machines
  std::span<const KeyHint> key_hints;
};

// Names and values, for the summary that is printed on exit.
using Rows = std::vector<std::pair<std::string, std::string>>;

struct Frame {
  retcon::View view;
  double seconds;
  double bottom;  // the window is covered from here down
  bool overlay_shown;
};

class Program {
 public:
  virtual ~Program() = default;

  [[nodiscard]] virtual About about() const = 0;
  // For this machine.
  [[nodiscard]] virtual retcon::Options options() const = 0;
  [[nodiscard]] virtual retcon::Result<retcon::Match> create_match(
      const retcon::Options& options) const = 0;
  [[nodiscard]] virtual retcon::Result<retcon::Match> play(
      const retcon::Recording& recording) const = 0;
  [[nodiscard]] virtual Rows standings(const retcon::View& view) const = 0;

  // Called before each update of each machine in this process.
  virtual retcon::Result<> let_bot_play(retcon::MachineId machine, retcon::Match& match) = 0;
  // Called at the start, and after this machine's updates.
  virtual void follow(retcon::Match& /*match*/, const Tuning& /*tuning*/, double /*seconds*/) {}
  // Called before that with each of this machine's effects and answers, with or without a window.
  // `seconds` is the clock of Frame. Those of the other machines in this process are thrown away.
  virtual void on_effect(const retcon::Effect& /*effect*/, Mixer& /*mixer*/, double /*seconds*/) {}
  virtual void on_answer(const retcon::Answer& /*answer*/, Mixer& /*mixer*/, double /*seconds*/) {}
  // Called after each update of the server, if this machine is its client in the simulator.
  virtual void serve(retcon::Match& /*server*/) {}

  // These two are called in each frame, if there is a window. A replay only draws.
  virtual retcon::Result<> press(retcon::Match& match, const Controls& controls) = 0;
  virtual void draw(Canvas& canvas, const Frame& frame) = 0;
};

// Plays one match, from the first packet to the last, or shows a recording. Returns the status to
// exit with.
int run(const Launch& launch, Program& program);

}  // namespace window
