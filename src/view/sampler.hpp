#pragma once

#include <array>

#include "retcon/hits.h"
#include "view/fades.hpp"
#include "view/keys.hpp"

namespace retcon::core {

// Makes a remote entity's struct from its snapshots. A client draws with it, and the server judges
// shots with it, which is why the two agree.
class Sampler {
 public:
  struct Sample {
    [[nodiscard]] std::uint32_t notes() const {
      return (source == RETCON_SOURCE_EXTRAPOLATED ? RETCON_NOTE_EXTRAPOLATED : 0) |
             (fading ? RETCON_NOTE_FADING : 0);
    }

    retcon_slot slot{};  // its entity is 0 if there is none
    retcon_source source = RETCON_SOURCE_HELD;
    bool stale = false;
    bool fading = false;
    Fine frozen_for = 0;  // since it became stale
  };

  enum class Path : std::uint8_t { as_declared, straight };
  struct Revised {
    bool at_all = false;
    bool snapped = false;
    double size = 0;  // of the jump in position
  };

  Sampler(const retcon_game& game, const Schema& schema, const Sheets& sheets, Memory& memory);

  [[nodiscard]] const Sheet& sheet(std::uint32_t type) const { return sheets_.entities(type); }

  Sample sample(std::uint32_t type, std::uint32_t slot, const Keys& keys, Fine time, std::byte* out,
                Path path = Path::as_declared) const;
  // Hides the difference between what two sets of keys give at that glance.
  // NOLINTNEXTLINE(modernize-use-nodiscard): some callers want only what it does
  Revised revise(std::uint32_t type, std::uint32_t slot, const Keys& before, const Keys& after,
                 const Glance& glance, const Fade& fade) const;
  // A sample with its offset.
  Sample draw(std::uint32_t type, std::uint32_t slot, const Keys& keys, const Glance& glance,
              const Fade& fade, std::byte* out) const;

  // One client's picture of an entity, made anew from its sight alone.
  template <class Store>
  Sample redraw(const Store& store, const Frames& frames, Extent extent, const Sight& sight,
                std::uint32_t type, std::uint32_t slot, std::byte* out, Keys& keys) const {
    const Schema::Type& described = schema_.types()[type];
    extent.oldest_tick = sight.oldest_tick;
    std::int64_t oldest_packet = never;
    const auto find = [&](const PacketSet::Earlier* then, const Glance& glance) {
      return find_keys(Holdings<Store>{store, sight.packets, then, oldest_packet}, frames, extent,
                       sheet(type), slot, glance.time_of(described));
    };
    const Fade fade = spare_fades_.of(type);
    fade.clear();
    for (const Revision& revision : sight.revisions()) {
      revise(type, slot, find(&revision.before, revision.glance),
             find(&revision.after, revision.glance), revision.glance, fade);
    }
    keys = find(nullptr, sight.glance);
    return draw(type, slot, keys, sight.glance, fade, out);
  }

 private:
  void decode(std::uint32_t type, const std::uint32_t* row, std::byte* out) const;
  // Decodes that key into scratch number `place`. Null unless the entity can glide to it.
  [[nodiscard]] const std::byte* neighbour(std::uint32_t type, const Key& key, const Key& of,
                                           const std::byte* value, std::size_t place) const;
  void carry_on(std::uint32_t type, const Keys& keys, Fine ahead, std::byte* out) const;

  const Schema& schema_;
  const Sheets& sheets_;
  void* context_;
  decltype(retcon_game::constrain) constrain_;
  Fades spare_fades_;
  std::array<std::byte*, 3> known_{};
  std::byte* before_;
  std::byte* after_;
};

}  // namespace retcon::core
