#pragma once

#include <span>

#include "image/trail.hpp"
#include "view/glide.hpp"
#include "view/playback.hpp"

namespace retcon::core {

// The world that a game draws, and how it differs from the frame before.
class Screen {
 public:
  // `is_client`: a Playback will be attached.
  Screen(const retcon_game& game, const Schema& schema, const EntityLayout& layout, bool served,
         bool is_client, Memory& memory);
  void attach(Playback& playback) { playback_ = &playback; }

  // If not, a state is its own picture.
  [[nodiscard]] bool in_use() const { return drawn_.block != nullptr; }
  [[nodiscard]] Glide& glide() { return glide_; }
  void set_aids(bool prediction, bool smoothing) {
    prediction_ = prediction;
    smoothing_ = smoothing;
  }

  // For a recording: draws what that player's client would not predict `lag` earlier, from the
  // trail. Null ends this.
  void look_back(const Trail* trail, int viewer, Fine lag) {
    trail_ = trail;
    viewer_ = viewer;
    lag_ = trail != nullptr ? lag : 0;
  }

  [[nodiscard]] bool predicts() const { return prediction_; }
  [[nodiscard]] bool smooths() const { return smoothing_; }

  // Makes the next frame. With `as_it_is`, that is just the state.
  void compose(const World& state, bool as_it_is);

  [[nodiscard]] const World& world() const { return drawn_; }

  [[nodiscard]] Fine stepped_time() const { return stepped_time_; }
  [[nodiscard]] Fine time_of(const Schema::Type& type) const;
  [[nodiscard]] retcon_appearance appearance(std::uint32_t type, std::uint32_t slot) const;

 private:
  // How one slot was last drawn.
  struct Mark {
    // The last one that was drawn ahead. Once that is gone, the delayed view must not bring it
    // back.
    retcon_entity retired;
    retcon_source source;
    bool stale;
    bool fading;
    bool snapped;
    bool kept;             // as in the frame before, for want of a snapshot
    std::int32_t leap_us;  // how long its leap takes, while it makes one
  };

  [[nodiscard]] Mark& mark_of(std::uint32_t type, std::uint32_t slot) const {
    return marks_[schema_.types()[type].first_slot + slot];
  }
  void draw_slot(const World& state, std::uint32_t type, std::uint32_t slot);
  void draw_stepped(const Table& state, std::uint32_t type, std::uint32_t slot);
  void draw_remote(const Table& state, std::uint32_t type, std::uint32_t slot, bool was_remote);
  void carry_on(std::uint32_t type, std::uint32_t slot) const;
  void draw_leap(std::uint32_t type, std::uint32_t slot, bool starts, std::int32_t span_us);
  void delay_unpredicted();

  const Schema& schema_;
  Glide glide_;
  Fades leaps_;         // of entities that a client starts or stops predicting
  std::byte* carried_;  // where one would be in this frame, but for its leap
  Playback* playback_ = nullptr;
  World drawn_;
  World last_;
  std::span<Mark> marks_;
  bool prediction_ = true;
  bool smoothing_ = true;
  bool is_playing_back_ = false;  // in this frame
  bool has_jumped_ = false;
  Fine stepped_time_ = 0;
  Micros frame_at_us_ = 0;
  Micros frame_us_ = 0;  // since the frame before
  Micros last_frame_us_ = 0;
  const Trail* trail_ = nullptr;
  int viewer_ = RETCON_NO_PLAYER;
  Fine lag_ = 0;
  Fine drawn_lag_ = 0;  // less than that, where the trail does not reach
};

}  // namespace retcon::core
