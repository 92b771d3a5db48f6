// The bodies that a client draws in one frame, one for each id.
//
// An id that comes back is a new entity, and a client may hear of that before it hears that the old
// one has gone. It then draws only the new one, which is also the only one that can be hit.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "tracks.hpp"

namespace tracks {

class Picture {
 public:
  using Drawn = retcon::Entity<const Body>;

  // From Game::received.
  void hear(const retcon::View& brought, retcon::Tick tick) {
    for (const auto body : brought.each<Body>()) alive_at_.try_emplace(body.id(), tick);
  }

  // What it gives is valid until the next update.
  void draw(const retcon::View& view) {
    bodies_.clear();
    for (const auto body : view.each<Body>()) bodies_.push_back(body);
    std::ranges::sort(bodies_, [this](const Drawn& a, const Drawn& b) {
      return a->id != b->id ? a->id < b->id : alive_at_[a.id()] > alive_at_[b.id()];
    });
    const auto same_id = [](const Drawn& a, const Drawn& b) { return a->id == b->id; };
    bodies_.erase(std::unique(bodies_.begin(), bodies_.end(), same_id), bodies_.end());
  }

  // In ascending order of id.
  [[nodiscard]] std::span<const Drawn> bodies() const { return bodies_; }
  [[nodiscard]] Drawn find(std::uint64_t id) const {
    const auto found = std::ranges::lower_bound(bodies_, id, {}, id_of);
    return found != bodies_.end() && id_of(*found) == id ? *found : Drawn();
  }

 private:
  static std::uint64_t id_of(const Drawn& body) { return body->id; }

  // Two with one id never live at once, so any tick of each says which is the later.
  std::unordered_map<retcon::EntityId, retcon::Tick> alive_at_;
  std::vector<Drawn> bodies_;
};

}  // namespace tracks
