#include "retcon/rooms/host.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <list>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "retcon/udp.hpp"

namespace retcon::rooms {
namespace {

struct Push {
  std::uint8_t amount;
};
struct Pile {
  int total;
};
struct Rumble {
  bool half_made;
};

Game<Push> pile_game(const std::function<void()>& in_step = [] {}) {
  Game<Push> game("pile");
  game.input(field("amount", &Push::amount));
  game.entity<Pile>("pile", 1, field("total", &Pile::total));
  game.effect<Rumble>("rumble", {.policy = Policy::confirmed},
                      field("half_made", &Rumble::half_made));
  game.setup([](World& world, int /*players*/) { world.spawn(Pile{}); });
  game.step([in_step](World& world, Step<Push>& step) {
    in_step();
    for (const auto pile : world.each<Pile>()) pile->total |= step.input(0).amount;
  });
  return game;
}

// Nobody times out, however slow the machine.
Options served() { return {.mode = Mode::server, .players = 2, .timeout_ms = 100'000}; }

struct Guest {
  Match match;
  Udp udp;
};

class Rooms : public testing::Test {
 protected:
  void open(HostOptions settings = {}) {
    loopback_ = settings.listen.substr(0, settings.listen.rfind(':') + 1);
    settings.key = key;
    settings.threads = 2;
    settings.notice = [this](const Notice& notice) {
      const std::scoped_lock lock(mutex_);
      notices_[{notice.room, std::string(notice.event)}] = notice.message;
    };
    host.emplace(Host::open(std::move(settings)).value());
  }

  RoomId create(const Blueprint& blueprint = {pile_game(), served()}) {
    return host->create(blueprint).value().id;
  }

  static Claims claims(RoomId room, MachineId machine) {
    return {.room = room, .machine = machine, .expires_unix_s = std::time(nullptr) + 600};
  }

  Match& join_with(const Key& issuer, const Claims& claimed, const Options& options) {
    guests_.push_back(
        {Match::create(pile_game(), seated(options)).value(), Udp::open(loopback_ + "0").value()});
    Udp& udp = guests_.back().udp;
    EXPECT_TRUE(udp.use_token(issue_token(issuer, claimed).value()));
    EXPECT_TRUE(udp.add_peer(server, loopback_ + std::to_string(host->port())));
    return guests_.back().match;
  }

  Match& join(RoomId room, MachineId machine = 0, Options options = served()) {
    options.machine = machine;
    return join_with(key, claims(room, machine), options);
  }

  // The newest guest plays anew through the session that it has.
  void start_again() {
    guests_.back().match = Match::create(pile_game(), seated(served())).value();
  }

  // Without a word. Their matches are gone too.
  void lose_guests() { guests_.clear(); }

  bool play_until(const std::function<bool()>& condition) {
    for (const auto deadline_us = Udp::now_us() + 60'000'000; Udp::now_us() < deadline_us;) {
      if (condition()) return true;
      for (Guest& guest : guests_) guest.udp.update(guest.match);
      std::this_thread::sleep_for(std::chrono::milliseconds(4));
    }
    return false;
  }

  bool plays_on(const Match& match) {
    const Tick wanted = match.stats().confirmed_tick + 10;
    return play_until([&] { return match.stats().confirmed_tick >= wanted; });
  }

  std::optional<std::string> notice(RoomId room, const std::string& event) {
    const std::scoped_lock lock(mutex_);
    const auto found = notices_.find({room, event});
    return found != notices_.end() ? std::optional(found->second) : std::nullopt;
  }

  bool ends_as(Ending ending) {
    return play_until([&] { return host->stats().rooms_ended.at(static_cast<int>(ending)) > 0; });
  }

 private:
  // A server tells one stay from the next by its nonce.
  Options seated(Options options) {
    options.nonce = ++stays_;
    return options;
  }

  std::string loopback_;
  std::uint64_t stays_ = 0;
  std::mutex mutex_;
  std::map<std::pair<RoomId, std::string>, std::string> notices_;
  std::list<Guest> guests_;

 protected:
  const Key key = generate_key().value();
  std::atomic<bool> flag = false;
  std::atomic<bool> reached = false;
  std::optional<Host> host;  // last, as its threads use the rest
};

int total_of(const Match& match) {
  const auto pile = match.state().first<Pile>();
  return pile ? pile->total : -1;
}

TEST_F(Rooms, EachRoomOnThePortHearsOnlyItsOwnClients) {
  open();
  std::vector<Match*> watchers;
  for (int room = 0; room < 4; ++room) {
    const RoomId id = create();
    join(id, 0).set_input(Push{static_cast<std::uint8_t>(1 << room)});
    watchers.push_back(&join(id, 1));
  }
  for (int room = 0; room < 4; ++room) {
    ASSERT_TRUE(play_until([&] { return total_of(*watchers[room]) > 0; }));
    EXPECT_EQ(total_of(*watchers[room]), 1 << room);
  }
  ASSERT_TRUE(plays_on(*watchers[0]));
  for (const RoomInfo& room : host->rooms()) EXPECT_EQ(room.clients, 2);
  EXPECT_LT(host->stats().send_calls, host->stats().sent_packets);
}

TEST_F(Rooms, ARelayOrdersInputsWithoutStepping) {
  open();
  const Options options{.mode = Mode::relay, .ticks = 20, .timeout_ms = 100'000};
  const RoomId room = create({pile_game([] { throw std::logic_error("stepped"); }), options});
  Match& first = join(room, 0, options);
  const Match& second = join(room, 1, options);
  first.set_input(Push{5});
  ASSERT_TRUE(ends_as(Ending::finished));
  EXPECT_EQ(second.phase(), Phase::finished);
  EXPECT_EQ(total_of(second), 5);
  EXPECT_EQ(first.stats().confirmed_hash, second.stats().confirmed_hash);
}

TEST_F(Rooms, DoNotShareAGamesRegions) {
  open();
  int heap = 0;
  const auto refused = host->create({pile_game().region("heap", &heap, sizeof heap), served()});
  ASSERT_FALSE(refused);
  EXPECT_NE(refused.error().message.find("would share"), std::string::npos);
}

TEST_F(Rooms, AnExceptionClosesOnlyItsRoom) {
  open();
  const auto step = [this] {
    if (flag) throw std::runtime_error("out of tanks");
  };
  const RoomId doomed = create({pile_game(step), served()});
  const Match& victim = join(doomed);
  const Match& neighbour = join(create());
  ASSERT_TRUE(plays_on(victim));
  flag = true;
  ASSERT_TRUE(ends_as(Ending::failed));
  EXPECT_EQ(notice(doomed, "room_failed"), "out of tanks");
  EXPECT_TRUE(play_until([&] { return victim.phase() == Phase::dropped; }));
  EXPECT_TRUE(plays_on(neighbour));
  EXPECT_EQ(host->rooms().size(), 1);
}

TEST_F(Rooms, NothingOfTheTickThatThrewIsSent) {
  open();
  const auto step = [this](World& world, Step<Push>& /*step*/) {
    const bool throws = flag;
    world.emit(Rumble{throws});
    if (!throws) return;
    for (const auto pile : world.each<Pile>()) pile->total = 99;
    throw std::runtime_error("half made");
  };
  Match& victim = join(create({pile_game().step(step), served()}));
  ASSERT_TRUE(play_until([&] { return victim.next_effect().has_value(); }));
  flag = true;
  ASSERT_TRUE(play_until([&] { return victim.phase() == Phase::dropped; }));
  while (const auto effect = victim.next_effect()) EXPECT_FALSE(effect->as<Rumble>()->half_made);
  EXPECT_EQ(total_of(victim), 0);
  EXPECT_TRUE(ends_as(Ending::failed));
}

TEST_F(Rooms, ExceptionsAtCreationAndInTheHookAreContainedToo) {
  open();
  const auto refused = host->create(
      {pile_game().setup([](World&, int) { throw std::runtime_error("no map"); }), served()});
  ASSERT_FALSE(refused);
  EXPECT_EQ(refused.error().message, "no map");

  Blueprint hooked(pile_game(), served());
  hooked.after_update = [](RoomId, Match&) { throw std::runtime_error("no database"); };
  const RoomId room = create(hooked);
  ASSERT_TRUE(ends_as(Ending::failed));
  EXPECT_EQ(notice(room, "room_failed"), "no database");
}

TEST_F(Rooms, AStepThatHangsHoldsUpNoOtherRoom) {
  open();
  const auto hang = [this] {
    reached = true;
    flag.wait(false);
  };
  create({pile_game(hang), served()});
  EXPECT_TRUE(play_until([&] { return reached.load(); }));
  EXPECT_TRUE(plays_on(join(create())));
  EXPECT_TRUE(host->healthy());
  flag = true;
  flag.notify_all();
}

TEST_F(Rooms, ARoomThatHogsAThreadIsClosed) {
  open({.overload_ms = 300});
  const auto dawdle = [] { std::this_thread::sleep_for(std::chrono::milliseconds(25)); };
  const RoomId slow = create({pile_game(dawdle), served()});
  const Match& neighbour = join(create());
  ASSERT_TRUE(ends_as(Ending::overloaded));
  EXPECT_TRUE(notice(slow, "room_overloaded"));
  EXPECT_TRUE(plays_on(neighbour));
}

TEST_F(Rooms, OneSlowStepClosesNoRoom) {
  open({.overload_ms = 300});
  const auto stall = [this] {
    if (flag.exchange(false)) std::this_thread::sleep_for(std::chrono::milliseconds(400));
  };
  const Match& player = join(create({pile_game(stall), served()}));
  ASSERT_TRUE(plays_on(player));
  flag = true;
  const Tick wanted = player.stats().confirmed_tick + 20;
  ASSERT_TRUE(
      play_until([&] { return player.stats().confirmed_tick >= wanted || !player.active(); }));
  EXPECT_EQ(player.phase(), Phase::running);
}

TEST_F(Rooms, ABadTokenTakesNoSeat) {
  open({.max_seats = 2});
  const RoomId room = create();
  Claims expired = claims(room, 0);
  expired.expires_unix_s -= 1000;
  const std::array strangers{
      &join_with(Key{}, claims(room, 0), served()), &join_with(key, expired, served()),
      &join_with(key, claims(room + 1, 0), served()), &join_with(key, claims(room, 2), served())};
  ASSERT_TRUE(play_until([&] { return host->stats().refused_packets >= 16; }));
  EXPECT_EQ(host->rooms().at(0).clients, 0);
  EXPECT_TRUE(plays_on(join(room, 0)));
  EXPECT_TRUE(plays_on(join(room, 1)));
  for (const Match* stranger : strangers) EXPECT_EQ(stranger->stats().received_packets, 0);
}

TEST_F(Rooms, AnExpiredTokenKeepsItsSeatButCannotRetakeIt) {
  open();
  Blueprint strict(pile_game(), served());
  strict.after_update = [this](RoomId, Match& match) {
    if (flag.exchange(false)) match.kick(0);
  };
  RoomId room = 0;
  const Match* seated_in_time = nullptr;
  for (int life_s = 2; seated_in_time == nullptr; life_s *= 2) {
    Claims brief = claims(room = create(strict), 0);
    brief.expires_unix_s = std::time(nullptr) + life_s;
    const Match& guest = join_with(key, brief, served());
    ASSERT_TRUE(play_until([&] { return std::time(nullptr) >= brief.expires_unix_s; }));
    if (guest.phase() == Phase::running) seated_in_time = &guest;
    if (seated_in_time == nullptr) host->close(room);
  }
  const Match& player = *seated_in_time;
  ASSERT_TRUE(plays_on(player));

  flag = true;
  ASSERT_TRUE(play_until([&] { return player.phase() == Phase::dropped; }));
  start_again();
  // Its packets are of no client once its session is closed.
  ASSERT_TRUE(play_until(
      [&] { return host->stats().refused_packets >= 3 || player.phase() != Phase::connecting; }));
  EXPECT_EQ(player.phase(), Phase::connecting);
  EXPECT_EQ(host->rooms().at(0).clients, 0);
  EXPECT_TRUE(plays_on(join(room, 0)));
}

class Rejoining : public Rooms, public testing::WithParamInterface<Mode> {};

TEST_P(Rejoining, ANewTokenTakesTheSeatAgain) {
  open();
  Options options = served();
  options.mode = GetParam();
  options.state_transfer = options.mode == Mode::relay;
  const RoomId room = create({pile_game(), options});
  Match& first_stay = join(room, 0, options);
  const Match& witness = join(room, 1, options);
  first_stay.set_input(Push{1});
  ASSERT_TRUE(play_until([&] { return total_of(witness) == 1; }));
  first_stay.leave();
  ASSERT_TRUE(
      play_until([&] { return !first_stay.active() && !witness.player_stats(0)->present; }));

  Match& second_stay = join(room, 0, options);
  second_stay.set_input(Push{2});
  EXPECT_TRUE(play_until([&] { return total_of(witness) == 3 && total_of(second_stay) == 3; }));
}

INSTANTIATE_TEST_SUITE_P(Rooms, Rejoining, testing::Values(Mode::server, Mode::relay));

TEST_F(Rooms, PlayOverIPv6) {
  open({.listen = "[::1]:0"});
  Match& player = join(create());
  player.set_input(Push{6});
  ASSERT_TRUE(plays_on(player));
  EXPECT_TRUE(play_until([&] { return total_of(player) == 6; }));
}

TEST_F(Rooms, AClosedRoomTellsItsClientsAndFreesItsSeats) {
  open({.max_seats = 3});
  for (int round = 0; round < 2; ++round) {
    const RoomId room = create();
    EXPECT_EQ(host->create({pile_game(), served()}).error().message, "max_seats is 3");
    const Match& first = join(room, 0);
    const Match& second = join(room, 1);
    const Match& third = join(room + 1, 0);
    ASSERT_TRUE(plays_on(first) && plays_on(second));
    EXPECT_TRUE(host->close(room));
    ASSERT_TRUE(
        play_until([&] { return host->rooms().empty() && first.phase() == Phase::dropped; }));
    EXPECT_FALSE(host->close(room));
    EXPECT_EQ(third.phase(), Phase::connecting);
  }
}

TEST_F(Rooms, ARoomWhoseClientsVanishedLeavesNoSessionBehind) {
  open({.max_seats = 2});
  const RoomId room = create();
  ASSERT_TRUE(plays_on(join(room, 0)) && plays_on(join(room, 1)));
  lose_guests();
  host->close(room);
  ASSERT_TRUE(ends_as(Ending::closed));
  const RoomId next = create();
  EXPECT_TRUE(plays_on(join(next, 0)) && plays_on(join(next, 1)));
}

TEST_F(Rooms, AnEmptyRoomGoes) {
  open({.idle_ms = 50});
  create();
  EXPECT_TRUE(ends_as(Ending::idle));
}

TEST_F(Rooms, OneWhosePlayerNeverComesIsIdleAndNotFailed) {
  open();
  Options options = served();
  options.awaited_machines = {0};
  options.connect_timeout_ms = 50;
  ASSERT_TRUE(host->create({pile_game(), options}));
  EXPECT_TRUE(ends_as(Ending::idle));
}

TEST_F(Rooms, DrainingKeepsOnlyRoomsWithClients) {
  open();
  create();
  Match& player = join(create());
  ASSERT_TRUE(plays_on(player));
  host->drain();
  EXPECT_EQ(host->create({pile_game(), served()}).error().status, RETCON_OUT_OF_ORDER);
  ASSERT_TRUE(ends_as(Ending::idle));
  EXPECT_TRUE(plays_on(player));
  player.leave();
  EXPECT_TRUE(play_until([&] { return host->rooms().empty(); }));
}

TEST_F(Rooms, BadSettingsAreRefusedByName) {
  const auto cause = [](HostOptions settings) {
    return Host::open(std::move(settings)).error().message;
  };
  EXPECT_TRUE(cause({.listen = "0.0.0.0:0"}).ends_with("needs a key or open_without_key"));
  EXPECT_TRUE(cause({.listen = "localhost:0"}).starts_with("listen: must be a numeric address"));
  EXPECT_TRUE(cause({.max_seats = 0}).starts_with("max_seats"));
  open();
  const std::string taken = "127.0.0.1:" + std::to_string(host->port());
  EXPECT_TRUE(cause({.listen = taken}).starts_with("listen: cannot bind"));
  EXPECT_EQ(host->create({pile_game(), Options{}}).error().status, RETCON_INVALID_OPTIONS);
}

}  // namespace
}  // namespace retcon::rooms
