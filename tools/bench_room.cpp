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
std::int64_t client_time_us(int tick, MachineId client) {
  return server_time_us(tick) + server_time_us(client + 1) / (clients + 1);
}

class Network {
 public:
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
  std::vector<impairment::DelayLine> inboxes_{clients + 1};
  retcon::Random random_{1};
};

class RetconEndpoint final : public Endpoint {
 public:
  RetconEndpoint(const Game<Pad>& game, MachineId id) : match_(create(game, id)) {}

  void update(std::int64_t now_us, std::span<const Letter> arrived, Outbox& outbox) override {
    for (const Letter& letter : arrived) match_.receive(letter.machine, letter.bytes, now_us);
    const Result<> updated = match_.update(now_us);
    if (!updated) throw std::runtime_error(updated.error().message);
    while (const Datagram* datagram = match_.next_datagram()) {
      outbox.send(datagram->to, {datagram->data, datagram->size});
    }
  }

 private:
  static Match create(const Game<Pad>& game, MachineId id) {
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

Game<Pad> declare_room(std::size_t entities) {
  Game<Pad> game("room");
  game.input(field("x", &Pad::x), field("y", &Pad::y), field("buttons", &Pad::buttons));
  game.entity<Pose>("wanderer", static_cast<std::uint32_t>(entities),
                    Rules{.preset = Preset::observer},
                    field("position", &Pose::position).range(-reach, reach).precision(precision),
                    field("rotation", &Pose::rotation).quaternion());
  return game;
}

std::unique_ptr<Endpoint> make_server(const Motion& motion, Meter& meter) {
  Game<Pad> game = declare_room(motion[0].size());
  game.setup([&motion](World& world, int /*players*/) {
    for (const Pose& pose : motion[0]) world.spawn(pose);
  });
  game.step([&motion, &meter](World& world, Step<Pad>& step) {
    meter.stop();
    auto next = motion[step.tick() + 1].begin();
    for (auto wanderer : world.each<Pose>()) *wanderer = *next++;
    meter.start();
  });
  return std::make_unique<RetconEndpoint>(game, server);
}

// `ids` are those that the setup gives on every machine, which ascend with the slot.
void audit_slots(const View& view, Tick tick, Audit& audit, const std::vector<EntityId>& ids) {
  for (const auto wanderer : view.each<Pose>()) {
    audit.note(tick, std::ranges::lower_bound(ids, wanderer.id()) - ids.begin(), *wanderer);
  }
}

std::unique_ptr<Endpoint> make_client(MachineId id, std::size_t entities, Audit& audit) {
  Game<Pad> game = declare_room(entities);
  const auto ids = std::make_shared<std::vector<EntityId>>();
  game.setup([entities, ids](World& world, int /*players*/) {
    while (ids->size() < entities) ids->push_back(world.spawn(Pose{}).id());
  });
  game.step([](World& /*world*/, Step<Pad>& /*step*/) {});
  game.sample(pad_of);
  if (Audit::covers(id)) {
    game.received(
        [&audit, ids](const View& view, Tick tick) { audit_slots(view, tick, audit, *ids); });
  }
  return std::make_unique<RetconEndpoint>(game, id);
}

}  // namespace

const Design retcon_design{"retcon", make_server, make_client};

Pad pad_of(MachineId client, std::int64_t tick) {
  const std::uint64_t bits = testkit::Bot(1, client).at(tick).next();
  return {static_cast<std::int8_t>(bits), static_cast<std::int8_t>(bits >> 8),
          static_cast<std::uint8_t>(bits >> 16)};
}

void Audit::note(std::int64_t tick, std::size_t entity, const Pose& pose) {
  const bool right = tick < std::ssize(motion_) && entity < motion_[tick].size() &&
                     metres_between(pose, motion_[tick][entity]) <= precision / 2 + 1e-9 &&
                     degrees_between(pose, motion_[tick][entity]) <= 0.25;
  if (!right) ++wrong_;
  if (tick >= warm_up_ticks && tick < warm_up_ticks + audited_ticks) ++arrived_;
}

double Audit::share_arrived() const {
  constexpr int audited_clients = clients / sampling;
  return static_cast<double>(arrived_) /
         static_cast<double>(motion_[0].size() * audited_ticks * audited_clients);
}

Recording::Recording(const Design& design, int entities)
    : design_(design),
      motion_(wander({.entities = entities, .ticks = all_ticks + 2, .tick_rate = tick_rate})),
      best_us_(measured_ticks, std::numeric_limits<double>::infinity()) {
  Meter meter;
  Audit audit(motion_);
  const std::unique_ptr<Endpoint> host = design.make_server(motion_, meter);
  std::vector<std::unique_ptr<Endpoint>> guests(clients);
  for (MachineId id = 0; id < clients; ++id) guests[id] = design.make_client(id, entities, audit);

  Network network;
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
      const std::int64_t now_us = client_time_us(tick, id);
      guests[id]->update(now_us, network.take(id, now_us), from_guests);
      network.post(id, letters, now_us);
    }
  }
  sent_.letters = nullptr;
  share_arrived_ = audit.share_arrived();
  // A server that sent less than the whole world to everyone would look fast.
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
  const std::unique_ptr<Endpoint> host = design_.make_server(motion_, meter);
  Outbox outbox;
  for (int tick = 0; tick < all_ticks; ++tick) {
    if (tick == warm_up_ticks) {
      outbox = {};
      Meter::begin_count();
    }
    const std::int64_t now_us = server_time_us(tick);
    meter.start();
    host->update(now_us, arrivals_[tick], outbox);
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
