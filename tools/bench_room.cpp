#include "bench_room.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>

#include "impairment/delay_line.hpp"
#include "retcon/retcon.hpp"
#include "retcon/testkit/bot.hpp"

namespace retcon::tool::room {
namespace {

constexpr retcon_impairment typical_link{.rtt_ms = 100, .jitter_ms = 10, .loss = 0.02};

std::int64_t server_time_us(int tick) { return std::int64_t{tick} * 1000000 / tick_rate; }

// The clients' frames are spread evenly between the server's.
std::int64_t client_time_us(int tick, MachineId client, int clients) {
  return server_time_us(tick) + server_time_us(client + 1) / (clients + 1);
}

class Network {
 public:
  explicit Network(int clients) : inboxes_(clients + 1) {}

  std::vector<Letter> take(MachineId to, std::int64_t now_us) {
    std::vector<Letter> arrived;
    while (const auto* packet = inboxes_[to - server].take(now_us)) {
      arrived.push_back({packet->machine, packet->bytes});
    }
    return arrived;
  }

  // Sends all the letters, and clears them.
  void post(MachineId from, std::vector<Letter>& letters, std::int64_t now_us) {
    for (const auto& [to, bytes] : letters) {
      if (bytes.size() > RETCON_MAX_DATAGRAM_BYTES)
        throw std::runtime_error("a packet is too large");
      inboxes_[to - server].send(typical_link, random_, now_us, from, bytes);
    }
    letters.clear();
  }

 private:
  std::vector<impairment::DelayLine> inboxes_;
  retcon::Random random_{1};
};

class RetconEndpoint final : public Endpoint {
 public:
  RetconEndpoint(const Game<Pad>& game, MachineId id, int clients)
      : match_(create(game, id, clients)) {}

  void update(std::int64_t now_us, std::span<const Letter> arrived, Outbox& outbox) override {
    for (const Letter& letter : arrived) match_.receive(letter.machine, letter.bytes, now_us);
    const Result<> updated = match_.update(now_us);
    if (!updated) throw std::runtime_error(updated.error().message);
    while (const Datagram* datagram = match_.next_datagram()) {
      outbox.send(datagram->to, {datagram->data, datagram->size});
    }
  }

  [[nodiscard]] std::int64_t memory_bytes() const override { return match_.stats().memory_bytes; }

 private:
  static Match create(const Game<Pad>& game, MachineId id, int clients) {
    Result<Match> match = Match::create(game, {.machine = id,
                                               .mode = Mode::server,
                                               .players = clients,
                                               .tick_rate = tick_rate,
                                               .nonce = static_cast<std::uint64_t>(id)});
    if (!match) throw std::runtime_error(match.error().message);
    return std::move(*match);
  }

  Match match_;
};

Game<Pad> declare_room(const Plan& plan) {
  Game<Pad> game("room");
  game.input(field("x", &Pad::x), field("y", &Pad::y), field("buttons", &Pad::buttons));
  game.entity<Pose>(
      "wanderer", static_cast<std::uint32_t>(plan.entities),
      Rules{.preset = Preset::observer, .visible_within = plan.sight},
      field("position", &Pose::position).range(-reach, reach).precision(precision).position(),
      field("rotation", &Pose::rotation).quaternion());
  return game;
}

int controller_of(const Plan& plan, int entity) {
  return plan.sight > 0 && entity < plan.clients ? entity : no_player;
}

std::unique_ptr<Endpoint> make_server(const Plan& plan, const Motion& motion, Meter& meter) {
  Game<Pad> game = declare_room(plan);
  game.setup([plan, &motion](World& world, int /*players*/) {
    for (int entity = 0; entity < plan.entities; ++entity)
      world.spawn(motion[0][entity], controller_of(plan, entity));
  });
  game.step([&motion, &meter](World& world, Step<Pad>& step) {
    meter.stop();
    auto next = motion[step.tick() + 1].begin();
    for (auto wanderer : world.each<Pose>()) *wanderer = *next++;
    meter.start();
  });
  return std::make_unique<RetconEndpoint>(game, server, plan.clients);
}

std::unique_ptr<Endpoint> make_client(const Plan& plan, MachineId id, Audit& audit) {
  Game<Pad> game = declare_room(plan);
  // The setup gives the same on every machine, and they ascend with the slot.
  const auto ids = std::make_shared<std::vector<EntityId>>();
  game.setup([plan, ids](World& world, int /*players*/) {
    for (int entity = 0; entity < plan.entities; ++entity)
      ids->push_back(world.spawn(Pose{}, controller_of(plan, entity)).id());
  });
  game.step([](World& /*world*/, Step<Pad>& /*step*/) {});
  game.sample(pad_of);
  if (Audit::covers(id)) {
    game.received([&audit, id, ids](const View& view, Tick tick) {
      for (const auto wanderer : view.each<Pose>())
        audit.note(id, tick, std::ranges::lower_bound(*ids, wanderer.id()) - ids->begin(),
                   *wanderer);
    });
  }
  return std::make_unique<RetconEndpoint>(game, id, plan.clients);
}

}  // namespace

const Design retcon_design{"retcon", make_server, make_client};

Pad pad_of(MachineId client, std::int64_t tick) {
  const std::uint64_t bits = testkit::Bot(1, client).at(tick).next();
  return {static_cast<std::int8_t>(bits), static_cast<std::int8_t>(bits >> 8),
          static_cast<std::uint8_t>(bits >> 16)};
}

bool Audit::is_within(double sights, MachineId client, std::int64_t tick,
                      std::size_t entity) const {
  if (plan_.sight == 0) return true;
  const auto& [x, y, z] = motion_[tick][client].position;
  const auto& other = motion_[tick][entity].position;
  return std::hypot(other[0] - x, other[1] - y, other[2] - z) <= sights * plan_.sight;
}

void Audit::note(MachineId client, std::int64_t tick, std::size_t entity, const Pose& pose) {
  const bool right = tick < std::ssize(motion_) && entity < motion_[tick].size() &&
                     metres_between(pose, motion_[tick][entity]) <= precision / 2 + 1e-9 &&
                     degrees_between(pose, motion_[tick][entity]) <= 0.25 &&
                     is_within(1.2, client, tick, entity);
  if (!right) {
    ++wrong_;
  } else if (tick >= warm_up_ticks && tick < warm_up_ticks + audited_ticks) {
    arrived_ += is_within(1, client, tick, entity) ? 1 : 0;
  }
}

double Audit::share_arrived() const {
  std::int64_t in_sight = 0;
  for (MachineId client = 0; client < plan_.clients; client += sampling) {
    for (int tick = warm_up_ticks; tick < warm_up_ticks + audited_ticks; ++tick) {
      for (int entity = 0; entity < plan_.entities; ++entity)
        in_sight += is_within(1, client, tick, entity) ? 1 : 0;
    }
  }
  return static_cast<double>(arrived_) / static_cast<double>(in_sight);
}

Recording::Recording(const Design& design, const Plan& plan)
    : design_(design),
      plan_(plan),
      motion_(wander({.entities = plan.entities, .ticks = all_ticks + 2, .tick_rate = tick_rate})),
      best_us_(measured_ticks, std::numeric_limits<double>::infinity()) {
  const int clients = plan.clients;
  Meter meter;
  Audit audit(plan, motion_);
  const std::unique_ptr<Endpoint> host = design.make_server(plan, motion_, meter);
  memory_bytes_ = host->memory_bytes();
  std::vector<std::unique_ptr<Endpoint>> guests(clients);
  for (MachineId id = 0; id < clients; ++id) guests[id] = design.make_client(plan, id, audit);

  Network network(clients);
  std::vector<Letter> letters;
  Outbox from_guests{&letters};
  for (int tick = 0; tick < all_ticks; ++tick) {
    if (tick == 0 || tick == warm_up_ticks) sent_ = {&letters};
    arrivals_.push_back(network.take(server, server_time_us(tick)));
    meter.start();
    host->update(server_time_us(tick), arrivals_.back(), sent_);
    meter.stop();
    network.post(server, letters, server_time_us(tick));
    for (MachineId id = 0; id < clients; ++id) {
      const std::int64_t now_us = client_time_us(tick, id, clients);
      guests[id]->update(now_us, network.take(id, now_us), from_guests);
      network.post(id, letters, now_us);
    }
  }
  sent_.letters = nullptr;
  share_arrived_ = audit.share_arrived();
  // A server that sent less than all that each client sees would look fast.
  if (packets_per_tick() < clients) {
    throw std::runtime_error(std::string(design.name) + "'s server left some clients out");
  }
  if (audit.wrong() > 0 || share_arrived_ < 0.9) {
    throw std::runtime_error(std::string(design.name) + "'s clients decoded " +
                             std::to_string(audit.wrong()) + " wrong poses, and got " +
                             std::to_string(static_cast<int>(share_arrived_ * 100)) + "% of all");
  }
}

void Recording::replay() {
  Meter meter;
  const std::unique_ptr<Endpoint> host = design_.make_server(plan_, motion_, meter);
  Outbox outbox;
  std::vector<Letter> arrived;
  for (int tick = 0; tick < all_ticks; ++tick) {
    if (tick == warm_up_ticks) {
      outbox = {};
      Meter::begin_count();
    }
    const std::int64_t now_us = server_time_us(tick);
    // As from a socket, they have just been written and are in the cache.
    arrived = arrivals_[tick];
    meter.start();
    host->update(now_us, arrived, outbox);
    meter.stop();
    const double us = meter.take_us();
    if (tick < warm_up_ticks) continue;
    best_us_[tick - warm_up_ticks] = std::min(best_us_[tick - warm_up_ticks], us);
  }
  Meter::end_count(design_.name);
  if (outbox.bytes != sent_.bytes || outbox.packets != sent_.packets) {
    throw std::runtime_error(std::string(design_.name) + "'s server did not repeat itself");
  }
}

double Recording::us_per_tick() const {
  return std::accumulate(best_us_.begin(), best_us_.end(), 0.0) / measured_ticks;
}

double Recording::bytes_per_tick() const {
  return static_cast<double>(sent_.bytes) / measured_ticks;
}

double Recording::packets_per_tick() const {
  return static_cast<double>(sent_.packets) / measured_ticks;
}

}  // namespace retcon::tool::room
