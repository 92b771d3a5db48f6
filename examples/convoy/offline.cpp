// Soldiers shoot each other, and take turns to drive a jeep.
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <thread>

struct Vec3 {
  double x, y, z;
};
Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vec3 operator*(Vec3 a, double k) { return {a.x * k, a.y * k, a.z * k}; }
double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
double length(Vec3 a) { return std::sqrt(dot(a, a)); }

struct Input {
  double forward, sideways;
  bool use, fire;
  Vec3 aim;  // a point
};
struct Soldier {
  Vec3 position;
  bool drives;
  int wounds;
};
struct Jeep {
  Vec3 position;
  double heading, speed;
};

constexpr int players = 3, ticks = 900, nobody = -1;

void walk(Soldier& soldier, Input input) {
  soldier.position = soldier.position + Vec3{input.forward, 0, input.sideways} * (5.0 / 60);
}

void drive(Jeep& jeep, Input input) {
  jeep.speed = jeep.speed * 0.98 + input.forward * 0.3;
  jeep.heading += input.sideways * jeep.speed / 600;
  const Vec3 ahead{std::cos(jeep.heading), 0, -std::sin(jeep.heading)};
  jeep.position = jeep.position + ahead * (jeep.speed / 60);
}

// Stands in for a pad. Player 0 gets in, drives and jumps out, and the others shoot at it.
Input read_pad(int player, int frame, Vec3 target) {
  if (player != 0) return {0, std::sin(frame / 30.0), false, frame % 20 == player, target};
  return {
      frame < 120 ? 0.0 : 1.0, frame < 200 ? 0.0 : 0.6, frame == 120 || frame == 600, false, {}};
}

void draw(const Soldier& soldier) {
  std::printf("(%.2f, %.2f) has %d wounds\n", soldier.position.x, soldier.position.z,
              soldier.wounds);
}

struct World {
  std::array<Soldier, players> soldiers;
  Jeep jeep;
  int driver = nobody;
};

void set_up(World& world) {
  world.jeep = Jeep{{1, 0, 0}, 0, 0};
  for (int player = 0; player < players; ++player) {
    world.soldiers[player] = Soldier{{-8.0 * player, 0, 12.0 * player}, false, 0};
  }
}

Soldier* first_hit(World& world, const Soldier& shooter, Vec3 path) {
  Soldier* victim = nullptr;
  double nearest = 1;
  for (Soldier& soldier : world.soldiers) {
    const double share = dot(soldier.position - shooter.position, path) / dot(path, path);
    if (&soldier == &shooter || share < 0 || share > nearest) continue;
    if (length(shooter.position + path * share - soldier.position) > 0.5) continue;
    victim = &soldier;
    nearest = share;
  }
  return victim;
}

void step(World& world, const std::array<Input, players>& inputs) {
  Jeep& jeep = world.jeep;
  drive(jeep, world.driver == nobody ? Input{} : inputs[world.driver]);
  for (int player = 0; player < players; ++player) {
    Soldier& soldier = world.soldiers[player];
    const Input input = inputs[player];
    const bool is_free = world.driver == nobody;
    if (input.use &&
        (soldier.drives || (is_free && length(jeep.position - soldier.position) < 3))) {
      soldier.drives = !soldier.drives;
      world.driver = soldier.drives ? player : nobody;
    }
    if (soldier.drives) {
      soldier.position = soldier.position + (jeep.position - soldier.position) * 0.5;
    } else {
      walk(soldier, input);
    }
    if (!input.fire) continue;
    const Vec3 path = (input.aim - soldier.position) * 2;
    if (auto victim = first_hit(world, soldier, path)) ++victim->wounds;
  }
}

int main() {
  World world;
  set_up(world);
  for (int frame = 0; frame < ticks; ++frame) {
    const Vec3 target = world.soldiers[0].position;
    std::array<Input, players> inputs;
    for (int player = 0; player < players; ++player)
      inputs[player] = read_pad(player, frame, target);
    step(world, inputs);
    std::this_thread::sleep_for(std::chrono::microseconds(16'667));
  }
  for (const Soldier& soldier : world.soldiers) draw(soldier);
}
