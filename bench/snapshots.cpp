// What a server sends one client of 500 moving entities, and how truly they arrive.
#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "figure.hpp"
#include "motions.hpp"
#include "samples.hpp"
#include "tracks/tracks.hpp"
#include "workloads.hpp"
#include "yardsticks.hpp"

namespace bench {
namespace {

constexpr int sent_entities = 500;
constexpr int sent_snapshots = 600;

struct SnapshotLink {
  const char* name;
  Impairment model;
  int age;  // of the newest snapshot that the server can know to have arrived
};

constexpr std::array snapshot_links{SnapshotLink{"perfect", perfect_link, 2},
                                    SnapshotLink{"lossy", lossy_link, 3}};

Motion motion_named(const std::string& name, std::uint64_t seed) {
  const std::map<std::string, Motion (*)(const Crowd&)> motions{
      {"bob", retcon::tool::bob},  {"swing", retcon::tool::swing}, {"wander", retcon::tool::wander},
      {"crates", crates},          {"runners", runners},           {"lull", lull},
      {"rest", retcon::tool::rest}};
  if (!motions.contains(name)) throw std::runtime_error("there is no motion \"" + name + "\"");
  return motions.at(name)({sent_entities, sent_snapshots + 1, snapshot_rate, seed});
}

// Returns the bytes a snapshot.
double replicate(const Motion& motion, const SnapshotLink& link, std::uint64_t seed) {
  auto game = tracks::game({}, recording_of(motion));
  std::vector<bool> arrived(motion.size() * sent_entities);
  Figure metres_off;
  Figure degrees_off;
  game.received([&](const retcon::View& view, retcon::Tick tick) {
    for (const auto body : view.each<tracks::Body>()) {
      const Pose got{body->position, body->rotation};
      metres_off.add(metres_between(got, motion[tick][body->id]));
      degrees_off.add(degrees_between(got, motion[tick][body->id]));
      arrived[tick * sent_entities + body->id] = true;
    }
  });
  const retcon::Options options{.mode = retcon::Mode::server,
                                .players = 1,
                                .tick_rate = snapshot_rate,
                                .ticks = sent_snapshots};
  auto simulator = simulate({.options = options, .seed = seed, .link = link.model}, game);
  finish(simulator);

  const retcon::Stats stats = simulator.match(retcon::server)->stats();
  const auto arrivals = static_cast<double>(std::ranges::count(arrived, true));
  note(std::string("snapshots.arrived.") + link.name,
       100 * arrivals / static_cast<double>(arrived.size()));
  note("snapshots.millimetres", 1000 * metres_off.highest());
  note("snapshots.degrees", degrees_off.highest());
  note("snapshots.largest_packet", stats.largest_packet_bytes);
  return static_cast<double>(stats.sent_bytes + ip_and_udp_bytes * stats.sent_packets) /
         sent_snapshots;
}

}  // namespace

void sample_snapshots(const std::string& motion_name, std::uint64_t seed) {
  constexpr double to_kilobytes_a_second = snapshot_rate / 1000.0;
  const Motion motion = motion_named(motion_name, seed);
  const Yardsticks yardsticks(motion);
  for (const SnapshotLink& link : snapshot_links) {
    const std::string key = "snapshots." + motion_name + "." + link.name;
    note(key, replicate(motion, link, seed) * to_kilobytes_a_second);
    note(key + ".delta", yardsticks.delta_bytes(link.age) * to_kilobytes_a_second);
    note(key + ".entropy", yardsticks.entropy_bytes(link.age) * to_kilobytes_a_second);
  }
}

}  // namespace bench
