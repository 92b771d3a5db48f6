// A game that paints on a region, and checks every state that it is given against a full copy.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "retcon/random.hpp"
#include "retcon/retcon.hpp"
#include "retcon/testkit/bot.hpp"

namespace retcon::test {

struct Brush {
  std::uint16_t colour;
};

struct Tally {
  std::uint64_t value;
};

// What all machines must agree on.
struct Painting {
  std::size_t size = 20000;
  int strokes = 6;
  std::size_t longest_stroke = 600;
  int flood_every_ticks = 0;  // every byte changes
};

// What each machine may choose.
struct Easel {
  bool tells = false;
  std::size_t change_bytes_per_tick = 0;
  std::size_t misalignment = 0;
  Region kind = Region::portable;
};

class Canvas {
 public:
  Canvas(const Painting& painting, const Easel& easel)
      : painting_(painting), easel_(easel), memory_(easel.misalignment + painting.size) {}

  [[nodiscard]] std::span<std::uint8_t> bytes() {
    return std::span(memory_).subspan(easel_.misalignment);
  }
  [[nodiscard]] std::vector<std::uint8_t> copy() { return {bytes().begin(), bytes().end()}; }

  Game<Brush> game() {
    Game<Brush> game("canvas");
    game.input(field("colour", &Brush::colour));
    game.entity<Tally>("tally", 1, field("value", &Tally::value));
    game.region("canvas", bytes().data(), bytes().size(), easel_.kind,
                {.changes = easel_.tells ? &changes : nullptr,
                 .change_bytes_per_tick = easel_.change_bytes_per_tick});
    if (easel_.kind == Region::local) game.hash([this] { return bytes().back(); });
    game.setup([](World& world, int /*players*/) { world.spawn(Tally{}); });
    game.sample([](int player, Tick tick) {
      return Brush{static_cast<std::uint16_t>(testkit::Bot(3, player).at(tick).next())};
    });
    game.step([this](World& world, Step<Brush>& step) { advance(world, step); });
    game.confirmed(
        [this](const View&, const Step<Brush>&, std::uint64_t hash) { hashes.push_back(hash); });
    return game;
  }

  void advance(World& world, const Step<Brush>& step) {
    const Tick tick = step.tick();
    replayed_steps += copies_.contains(tick + 1) ? 1 : 0;
    if (copies_.contains(tick) && copies_[tick] != copy()) ++wrong_states;
    copies_[tick] = copy();

    std::uint64_t seed = tick;
    for (int player = 0; player < step.players(); ++player) {
      seed = Random(seed ^ step.input(player).colour).next();
    }
    paint(Random(seed), tick);
    if (const auto tally = world.first<Tally>()) tally->value = tally->value * 31 + seed;
    if (after_step) after_step(tick);
    copies_[tick + 1] = copy();
    copies_.erase(tick - 64);
  }

  Changes changes;
  std::function<void(Tick)> after_step;
  std::vector<std::uint64_t> hashes;
  int replayed_steps = 0;
  int wrong_states = 0;

 private:
  void paint(Random random, Tick tick) {
    const auto size = static_cast<std::int64_t>(painting_.size);
    for (int stroke = 0; stroke < painting_.strokes; ++stroke) {
      const auto length = random.between(1, std::min<std::int64_t>(painting_.longest_stroke, size));
      // The ends of the region get more than their share.
      const auto first =
          std::clamp<std::int64_t>(random.between(-size / 8, size + size / 8), 0, size - length);
      const std::span run = bytes().subspan(first, length);
      // With so few colours, bytes often go back to what they were, or do not change at all.
      const auto colour = static_cast<std::uint8_t>(random.between(0, 2));
      if (stroke % 2 == 0) changes.tell(run.data(), run.size());
      std::memset(run.data(), colour, run.size());
      if (stroke % 2 == 1) changes.tell(run.data(), run.size());
    }
    if (painting_.flood_every_ticks > 0 && tick % painting_.flood_every_ticks == 0) {
      std::memset(bytes().data(), static_cast<int>(random.between(3, 255)), bytes().size());
      changes.tell(bytes().data(), bytes().size());
    }
  }

  Painting painting_;
  Easel easel_;
  std::vector<std::uint8_t> memory_;
  std::map<Tick, std::vector<std::uint8_t>> copies_;
};

}  // namespace retcon::test
