// What one machine of `tracks` does beside its match: a client draws and fires, and both trace.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "scenario.hpp"
#include "trace.hpp"
#include "tracks/gunner.hpp"
#include "tracks/picture.hpp"

namespace retcon::tool {

class TracksMachine {
 public:
  // The scenario and the trace, which may be opened later, must outlive it.
  TracksMachine(const Scenario& scenario, MachineId machine, std::optional<Trace>& trace);

  // For each match that this machine starts. Its callbacks point here.
  Game<tracks::Input> declare();
  void after_update(Match& match, double now_ms);

 private:
  void trace_snapshot(const View& brought, Tick tick);
  [[nodiscard]] bool traces_frames() const { return given_.trace_frames && trace_; }
  [[nodiscard]] bool draws() const { return traces_frames() || !gunner_.idle(); }
  [[nodiscard]] bool has_begun_to_move(const Match& match) const;
  void draw(Match& match, double now_ms);
  void trace_frame(const Match& match);
  void trace_shot(const Receipt& receipt);
  [[nodiscard]] std::optional<std::uint64_t> id_of(EntityId entity) const;

  const TracksOptions& given_;
  MachineId machine_;
  Tick end_tick_;
  std::optional<Trace>& trace_;
  tracks::Picture picture_;
  tracks::Gunner gunner_;
  std::optional<Tick> first_snapshot_;
  bool over_ = false;
  // On the server. An entity may be gone by the time that its receipt is taken.
  std::unordered_map<EntityId, std::uint64_t> ids_;
};

}  // namespace retcon::tool
