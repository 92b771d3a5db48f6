// Four wrestlers push each other out of a ring, with analog sticks.
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <thread>

struct Vec2 {
  float x, y;
};
Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
Vec2 operator*(Vec2 a, float k) { return {a.x * k, a.y * k}; }
float dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }

struct Input {
  Vec2 stick;
  bool dash;
};
struct Wrestler {
  Vec2 position, velocity;
  int cooldown, falls;
};

constexpr int players = 4, ticks = 600;
constexpr std::array<Vec2, players> corners{{{3, 0}, {0, 3}, {-3, 0}, {0, -3}}};

void move(Wrestler& wrestler, Input input, Vec2 corner) {
  const bool dashes = input.dash && wrestler.cooldown == 0;
  wrestler.cooldown = dashes ? 45 : wrestler.cooldown - (wrestler.cooldown > 0);
  wrestler.velocity = wrestler.velocity * 0.97F + input.stick * (dashes ? 9 : 0.2F);
  wrestler.position = wrestler.position + wrestler.velocity * (1.0F / 60);
  if (dot(wrestler.position, wrestler.position) > 25) {
    wrestler = {.position = corner, .velocity = {}, .cooldown = 0, .falls = wrestler.falls + 1};
  }
}

void bump(Wrestler& a, Wrestler& b) {
  const Vec2 gap = b.position - a.position;
  const float closing = dot(a.velocity - b.velocity, gap);
  if (dot(gap, gap) > 1 || closing <= 0) return;
  const Vec2 push = gap * (closing / dot(gap, gap));
  a.velocity = a.velocity - push;
  b.velocity = b.velocity + push;
}

// Stands in for a pad.
Input read_pad(int player, int frame) {
  const float angle = static_cast<float>(frame * (player + 2)) / 90 + static_cast<float>(player);
  return {.stick = {-std::cos(angle), -std::sin(angle)}, .dash = frame % 70 == 10 * player};
}

void draw(const Wrestler& wrestler) {
  std::printf("(%.2f, %.2f) fell %d times\n", wrestler.position.x, wrestler.position.y,
              wrestler.falls);
}

using Ring = std::array<Wrestler, players>;

void set_up(Ring& ring) {
  for (int player = 0; player < players; ++player) {
    ring[player] = Wrestler{corners[player], {}, 0, 0};
  }
}

void step(Ring& ring, const std::array<Input, players>& inputs) {
  for (int player = 0; player < players; ++player) {
    Wrestler& wrestler = ring[player];
    move(wrestler, inputs[player], corners[player]);
    for (int other = 0; other < player; ++other) {
      bump(wrestler, ring[other]);
    }
  }
}

int main() {
  Ring ring;
  set_up(ring);
  for (int frame = 0; frame < ticks; ++frame) {
    std::array<Input, players> inputs;
    for (int player = 0; player < players; ++player) inputs[player] = read_pad(player, frame);
    step(ring, inputs);
    std::this_thread::sleep_for(std::chrono::microseconds(16'667));
  }
  for (const Wrestler& wrestler : ring) draw(wrestler);
}
