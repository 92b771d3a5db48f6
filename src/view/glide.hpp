#pragma once

#include <span>

#include "predict/selection.hpp"
#include "view/fades.hpp"

namespace retcon::core {

// Draws the entities that this machine steps, between their last two states. Whatever then changes
// those two, be it a rollback or a correction, becomes an offset.
class Glide {
 public:
  // `served`: a delegated entity is changed from outside the step, and that is no correction.
  Glide(const retcon_game& game, const Schema& schema, const EntityLayout& layout, bool needed,
        bool served, Memory& memory);

  // A client steps only these. Without this call, all are stepped.
  void follow(const Selection& selection);
  [[nodiscard]] bool follows(std::uint32_t type, std::uint32_t slot) const {
    return selection_round_ == 0 ||
           followed_in_[schema_.types()[type].first_slot + slot] == selection_round_;
  }

  // Shows it the live world, which is state `tick`: before each step, and last with `share`.
  void see(const World& live, Tick tick);
  // `share` of the time from the last tick to the next has passed.
  void see_head(const World& live, Tick tick, double share, Micros now_us);

  // The next state that it sees has nothing to do with the last.
  void cut();

  // A replay is spread, so the last two states stay as they were.
  void wait(Micros now_us) { now_us_ = now_us; }

  struct Drawn {
    bool fading = false;
    bool snapped = false;
  };
  // `out` holds the newest state of that entity.
  Drawn draw(std::uint32_t type, std::uint32_t slot, retcon_entity entity, std::byte* out) const;
  [[nodiscard]] const Fades& fades() const { return fades_; }
  [[nodiscard]] Micros now_us() const { return now_us_; }
  [[nodiscard]] bool in_use() const { return later_.block != nullptr; }
  [[nodiscard]] Fine head_time() const { return fine_of(std::max<Tick>(tick_, 0)); }
  [[nodiscard]] Fine time() const { return std::max<Fine>(0, head_time() - behind_); }
  [[nodiscard]] bool holds(const Schema::Type& type, Fine time) const {
    return in_use() && type.blends() && tick_ > 0 && time >= fine_of(tick_ - 1) &&
           time <= fine_of(tick_);
  }
  // With no offset. Returns the entity, or 0 if there is none.
  retcon_entity blend_at(std::uint32_t type, std::uint32_t slot, Fine time, std::byte* out) const;

 private:
  template <class Call>
  void for_each_followed(const World& live, Call call) const;
  void keep(const World& live, const World& copy) const;
  // Replaces one or both of the two states.
  void revise(const World& live, bool earlier, bool later) const;
  retcon_entity blend(std::uint32_t type, std::uint32_t slot, std::byte* out) const {
    return blend_at(type, slot, head_time() - behind_, out);
  }

  const Schema& schema_;
  bool served_;
  World earlier_;
  World later_;
  Fades fades_;
  std::byte* before_;
  std::byte* after_;
  std::span<std::uint32_t> followed_in_;
  std::uint32_t selection_round_ = 0;
  Tick tick_ = -never;  // of `later_`
  Fine behind_ = 0;     // how far before that the view is
  Micros now_us_ = 0;
};

}  // namespace retcon::core
