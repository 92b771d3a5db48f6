#include "trial.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "retcon/testkit/bot.hpp"

namespace retcon::test {
namespace {

constexpr std::array cue_names{"flame", "thud", "number", "spark"};

template <Cue Which>
void declare_effect(Game<Pad>& game, const EffectRules& rules) {
  using T = Sign<Which>;
  game.effect<T>(cue_names[static_cast<int>(Which)], rules,
                 field("value", &T::value).range(0, max_value),
                 field("place", &T::place).range(-4096, 4096).precision(stride).incidental());
}

template <class T>
void declare_request(Game<Pad>& game, const char* name, const RequestRules& rules) {
  game.request<T>(name, rules, field("serial", &T::serial).range(0, max_value),
                  field("power", &T::power).range(0, max_power));
}

template <Cue Which>
void read_sign(const Effect& effect, Told& told) {
  const auto* sign = effect.as<Sign<Which>>();
  if (sign == nullptr) return;
  EXPECT_EQ(effect.name, cue_names[static_cast<int>(Which)]);
  EXPECT_EQ(sign->undeclared, 0);
  told.cue = Which;
  told.value = sign->value;
  told.place = sign->place;
}

bool may_follow(Policy policy, std::optional<Action> last, Action next) {
  if (next == Action::start) return !last || last == Action::cancel;
  if (last != Action::start) return false;
  return next == Action::cancel ? policy == Policy::cancellable : policy != Policy::confirmed;
}

const char* word_for(Action action) {
  if (action == Action::start) return "start";
  return action == Action::cancel ? "cancel" : "confirm";
}

std::string history_of(const Log& log, std::uint64_t id) {
  testing::Message words;
  for (const Told& one : log.told) {
    if (one.id != id) continue;
    words << ' ' << word_for(one.action) << " for tick " << one.tick << " at " << one.when.next_tick
          << " with " << one.when.confirmed_tick << " final;";
  }
  return words.GetString();
}

bool proves(const Told& told) {
  return told.action == (told.cue == Cue::number ? Action::start : Action::confirm);
}

}  // namespace

Game<Pad> declare_market(const Switches& switches) {
  const auto place = [](auto member) {
    return field("x", member).range(-4096, 4096).precision(1.0 / 1024).position();
  };
  const auto agreed = [&](const char* name, auto member, int most) {
    const auto plain = field(name, member).range(0, most);
    return switches.consensus ? plain.consensus() : plain.authoritative();
  };
  Game<Pad> game("market");
  game.input(field("walk", &Pad::walk).range(-1, 1), field("guard", &Pad::guard));
  game.entity<Hero>("hero", 8, switches.hero, place(&Hero::x),
                    field("casts", &Hero::casts).range(0, max_value), agreed("hp", &Hero::hp, 100),
                    agreed("score", &Hero::score, max_value));
  game.entity<Chest>("chest", std::clamp(2 * switches.chests, 1, max_chests), switches.chest,
                     place(&Chest::x), agreed("gold", &Chest::gold, max_gold),
                     agreed("code", &Chest::code, max_value).controller_only());
  game.entity<Prop>("prop", 4, switches.prop, place(&Prop::x));
  if (switches.hides_odd_gold) {
    game.visible<Chest>(
        [](const View&, int, Entity<const Chest> chest) { return chest->gold % 2 == 0; });
  }
  declare_effect<Cue::flame>(game, switches.flame);
  declare_effect<Cue::thud>(game, switches.thud);
  declare_effect<Cue::number>(game, switches.number);
  declare_effect<Cue::spark>(game, switches.spark);
  declare_request<Skill>(game, "skill", switches.skill);
  declare_request<Trade>(game, "trade", switches.trade);
  game.setup([switches](World& world, int /*players*/) {
    for (int chest = 0; chest < switches.chests; ++chest) {
      world.spawn(Chest{.gold = gold_per_chest});
    }
    for (int prop = 0; prop < switches.props; ++prop) world.spawn(Prop{});
  });
  return game;
}

Scenario short_match(Mode mode, int players, const Impairment& link) {
  Scenario scenario{.options = {.mode = mode, .players = players, .ticks = 300}, .link = link};
  if (mode == Mode::peers || mode == Mode::relay) scenario.options.max_prediction_ticks = 20;
  if (mode == Mode::lockstep) scenario.options.input_delay_ticks = 5;
  return scenario;
}

Pad bot_input(int player, Tick tick) {
  Random random = testkit::Bot(7, player).at(tick);
  return {static_cast<std::int8_t>(random.between(-1, 1)), random.chance(0.5)};
}

std::string describe(Mode mode) {
  return std::array{"peers", "lockstep", "relay", "server"}[static_cast<int>(mode)];
}

std::ostream& operator<<(std::ostream& out, const Emitted& effect) {
  return out << cue_names[static_cast<int>(effect.cue)] << ' ' << effect.value << " of tick "
             << effect.tick << ", entity " << effect.entity << ", player " << effect.player;
}

std::ostream& operator<<(std::ostream& out, const Entry& entry) {
  return out << (entry.chest ? "chest " : "hero ") << std::hex << entry.id << std::dec << " of "
             << entry.controller << ": " << entry.amount << '/' << entry.other;
}

Book book_of(const View& view) {
  Book book;
  for (auto hero : view.each<Hero>()) {
    book.push_back({hero.id(), hero.controller(), false, hero->score, hero->hp});
  }
  for (auto chest : view.each<Chest>()) {
    book.push_back({chest.id(), chest.controller(), true, chest->gold, chest->code});
  }
  return book;
}

int gold_in(const View& view) {
  int sum = 0;
  for (auto chest : view.each<Chest>()) sum += chest->gold;
  return sum;
}

bool Turn::emit(Cue cue, int value, Cause cause, double place) {
  const auto as = [&](auto sign) { return world.emit(decltype(sign){value, 77, place}, cause); };
  const bool taken = cue == Cue::flame    ? as(Sign<Cue::flame>{})
                     : cue == Cue::thud   ? as(Sign<Cue::thud>{})
                     : cue == Cue::number ? as(Sign<Cue::number>{})
                                          : as(Sign<Cue::spark>{});
  if (taken) pass.emitted.push_back({tick, cue, value, cause.entity, cause.player});
  return taken;
}

void Turn::trade_gold(int transfers) {
  std::vector<Entity<Chest>> chests;
  for (auto chest : world.each<Chest>()) chests.push_back(chest);
  if (chests.size() < 2) return;
  Random random(tick, 1);
  const auto any = [&] { return chests[random.between(0, std::ssize(chests) - 1)]; };
  for (int transfer = 0; transfer < transfers; ++transfer) {
    const Entity<Chest> payer = any();
    const auto sum = static_cast<int>(random.between(0, payer->gold));
    payer->gold -= sum;
    any()->gold += sum;
  }
  const Entity<Chest> chosen = any();
  const Entity<Chest> heir = any();
  chosen->code = static_cast<int>(random.between(1, max_value));
  const std::int64_t change = random.between(0, 5);
  if (change == 0 && world.spawn(Chest{.gold = chosen->gold / 2})) {
    chosen->gold -= chosen->gold / 2;
  } else if (change == 1 && heir.id() != chosen.id()) {
    heir->gold += chosen->gold;
    world.despawn(chosen.id());
  } else if (change < 4) {
    world.set_controller(chosen.id(), static_cast<int>(random.between(-1, step.players() - 1)));
  }
}

template <class T>
void Trial::rule_on(Turn& turn) {
  for (const Request<T> request : turn.world.requests<T>()) {
    EXPECT_TRUE(request->power >= 0 && request->power <= max_power && request->undeclared == 0);
    EXPECT_TRUE(request.player() >= 0 && request.player() < turn.step.players());
    Given given{turn.tick,        request.id(), request->serial, request->power, request.player(),
                request.target(), false};
    const Ruling ruling = judge ? judge(turn, given) : Ruling{};
    given.accepted = ruling.outcome == Outcome::accepted;
    turn.pass.given.push_back(given);
    if (ruling.outcome == Outcome::rejected) {
      request.reject(ruling.reason, ruling.wait_ms.value_or(0));
    }
    if (!given.accepted) continue;
    ruling.wait_ms ? request.accept(*ruling.wait_ms) : request.accept();
    if (const Entity<Hero> hero = turn.world.controlled_by<Hero>(request.player())) {
      ++hero->casts;
      hero->score += request->power;
    }
  }
}

void Trial::run_step(MachineId id, World& world, Step<Pad>& step) {
  Pass& pass =
      logs[id].passes.try_emplace(step.tick(), Pass{sim_ ? sim_->now_ms() : 0}).first->second;
  pass = {pass.first_ms, pass.runs + 1};
  Turn turn{id, step.tick(), world, step, pass};
  walk_heroes(world, step);
  rule_on<Skill>(turn);
  rule_on<Trade>(turn);
  if (on_step) on_step(turn);
}

When Trial::now(const Match& on) const {
  const Stats latest = on.stats();
  return {sim_ ? sim_->now_ms() : 0, latest.tick, latest.confirmed_tick};
}

void Trial::note_effect(MachineId id, const Effect& effect, When when) {
  Told told{{effect.tick, {}, -1, effect.cause.entity, effect.cause.player},
            effect.action,
            effect.id,
            0,
            effect.late_ms,
            effect.fade_ms,
            when};
  read_sign<Cue::flame>(effect, told);
  read_sign<Cue::thud>(effect, told);
  read_sign<Cue::number>(effect, told);
  read_sign<Cue::spark>(effect, told);
  EXPECT_TRUE(told.value >= 0 && told.value <= max_value && std::abs(told.place) <= 4096) << told;
  EXPECT_TRUE(told.player >= no_player && told.player < scenario.options.players) << told;
  EXPECT_TRUE(std::isfinite(told.late_ms) && told.late_ms >= 0) << told << ": " << told.late_ms;
  Log& log = logs[id];
  log.told.push_back(told);
  if (misled.contains(id)) return;

  const auto found = log.last_actions.find(told.id);
  const auto last = found != log.last_actions.end() ? std::optional(found->second) : std::nullopt;
  EXPECT_TRUE(may_follow(effect.policy, last, told.action))
      << "machine " << id << " was told to " << word_for(told.action) << ' ' << told << ":"
      << history_of(log, told.id);
  log.last_actions[told.id] = told.action;
  if (proves(told) && (!served() || id == server)) {
    EXPECT_LE(told.tick, when.confirmed_tick) << "machine " << id << " was too sure of " << told;
  }
}

void Trial::note_answer(MachineId id, const Answer& answer, When when) {
  Log& log = logs[id];
  const auto found = log.asked.find(answer.id);
  ASSERT_NE(found, log.asked.end()) << "machine " << id << " never asked " << answer.id;
  Asked& request = *found->second;
  EXPECT_FALSE(request.answer) << "request " << request.serial << " was answered twice";
  EXPECT_TRUE(answer.outcome >= Outcome::accepted && answer.outcome <= Outcome::timed_out);
  EXPECT_GE(answer.wait_ms, 0);
  EXPECT_EQ(answer.player, request.player);
  const auto* skill = answer.as<Skill>();
  EXPECT_EQ(skill != nullptr ? skill->serial : answer.as<Trade>()->serial, request.serial);
  request.answer = Heard{answer, when};
  if (answer.accepted()) log.accepted_power[request.player] += request.power;
}

const Asked* Trial::note_asked(const Match& asker, int player, int power,
                               const Result<RequestId>& id) {
  if (!id) return nullptr;
  const MachineId machine = testkit::machine_of_player(scenario.options, player);
  asked.push_back({machine, player, *id, static_cast<int>(asked.size()), power, now(asker)});
  EXPECT_NE(*id, 0U);
  EXPECT_TRUE(logs[machine].asked.emplace(*id, &asked.back()).second) << "an id was used twice";
  return &asked.back();
}

Book Trial::as_seen_by(MachineId id, Tick tick) const {
  Book seen;
  for (Entry entry : books.at(tick)) {
    const bool own = entry.controller != no_player &&
                     testkit::machine_of_player(scenario.options, entry.controller) == id;
    if (entry.chest && !own) {
      if (switches.hides_odd_gold && entry.amount % 2 != 0) continue;
      entry.other = 0;
    }
    seen.push_back(entry);
  }
  return seen;
}

void Trial::check_client_state(MachineId id, const Match& client) {
  if (state_was_wrong_ || misled.contains(id)) return;
  const Tick tick = client.stats().consensus_tick;
  if (switches.consensus) {
    const Book held = book_of(client.state());
    const Book wanted = as_seen_by(id, tick);
    state_was_wrong_ = held != wanted;
    ASSERT_EQ(held, wanted) << "on machine " << id << ", in state " << tick
                            << (client.stats().view_held ? ", during a spread replay" : "");
  }
  // A newcomer may see the hero of whoever had its seat before.
  Log& log = logs[id];
  if (log.rejoined || deaf.contains(id)) return;
  for (auto hero : client.state().each<Hero>()) {
    const bool own = testkit::machine_of_player(scenario.options, hero.controller()) == id;
    if (own && hero->score > log.accepted_power[hero.controller()]) {
      state_was_wrong_ = true;
      ADD_FAILURE() << "machine " << id << " saw a result before its answer, in state " << tick;
    }
  }
}

void Trial::note_frame(MachineId id, Match& updated) {
  matches_[id] = &updated;
  while (const auto task = by_tasks ? updated.next_task() : std::nullopt) {
    if (task->kind() != Task::Kind::step) continue;
    World world = task->world();
    Step<Pad> step = task->step<Pad>();
    run_step(id, world, step);
  }
  if (!deaf.contains(id)) {
    while (const auto effect = updated.next_effect()) note_effect(id, *effect, now(updated));
    while (const auto answer = updated.next_answer()) note_answer(id, *answer, now(updated));
  }
  if (served() && id != server) check_client_state(id, updated);
  if (on_frame) on_frame(id, updated);
}

Result<Match> Trial::create_match(Options options) {
  const MachineId id = options.machine;
  logs[id] = {.rejoined = logs.contains(id)};
  Game<Pad> game = declare_market(switches);
  if (!by_tasks) {
    game.step([this, id](World& world, Step<Pad>& step) { run_step(id, world, step); });
  }
  if (served()) {
    game.confirmed([this](const View& view, const Step<Pad>& step, std::uint64_t /*hash*/) {
      books[step.tick() + 1] = book_of(view);
    });
  }
  game.sample([this](int player, Tick tick) { return script(player, tick); });
  if (adjust) adjust(game, options);
  Result<Match> created = Match::create(game, options);
  if (created && served()) books.emplace(options.start_tick, book_of(created->state()));
  return created;
}

Simulator& Trial::sim() {
  if (sim_) return *sim_;
  auto created =
      Simulator::create(scenario, [this](const Options& options) { return create_match(options); });
  if (!created) throw std::invalid_argument(created.error().message);
  sim_.emplace(std::move(*created));
  for (const MachineId id : machines()) matches_[id] = sim_->match(id);
  sim_->after_update([this](MachineId id, Match& updated) { note_frame(id, updated); });
  sim_->filter([this](MachineId from, MachineId to, std::span<const std::uint8_t> bytes) {
    EXPECT_LE(std::ssize(bytes), RETCON_MAX_DATAGRAM_BYTES);
    return !loses || !loses(from, to, bytes);
  });
  return *sim_;
}

std::vector<MachineId> Trial::machines() const {
  std::vector<MachineId> all = testkit::machines_of(scenario.options);
  if (!served()) std::erase(all, server);
  return all;
}

void Trial::finish() {
  const testkit::Report report = sim().run();
  EXPECT_TRUE(report.ok) << report.problem;
  expect_true_answers();
}

void Trial::run_through(Tick tick, MachineId id) {
  for (double ms = sim().now_ms(); stats(id).tick <= tick; ms += 2) {
    if (!sim().run_until(ms) || ms > 120000) throw std::runtime_error("that tick was never run");
  }
}

void Trial::happen_now(Incident incident) {
  incident.at_ms = sim().now_ms();
  ASSERT_TRUE(sim().schedule(incident));
}

void Trial::cut_for(double ms, MachineId from, MachineId to) {
  happen_now({.kind = Kind::cut, .machine = from, .to = to});
  ASSERT_TRUE(sim().schedule({sim().now_ms() + ms, Kind::heal, from, to}));
}

Fate Trial::fate(MachineId id) {
  const testkit::Report report = sim().report();
  return std::ranges::find(report.machines, id, &testkit::MachineReport::id)->ending;
}

std::vector<LoggedEvent> Trial::events(MachineId id, EventKind kind) {
  std::vector<LoggedEvent> found;
  for (const LoggedEvent& event : sim().events(id)) {
    if (event.kind == kind) found.push_back(event);
  }
  return found;
}

std::vector<Told> Trial::told(MachineId id, int value) {
  std::vector<Told> found;
  for (const Told& one : logs[id].told) {
    if (one.value == value) found.push_back(one);
  }
  return found;
}

std::string Trial::story(MachineId id, int value) {
  std::string words;
  for (const Told& one : told(id, value)) {
    words += (words.empty() ? "" : " ") + std::string(word_for(one.action));
  }
  return words;
}

std::vector<Emitted> Trial::truth(MachineId id) {
  const MachineId authority = served() ? server : id;
  const Tick last = matches_.at(authority)->stats().confirmed_tick;
  std::vector<Emitted> all;
  for (const auto& [tick, pass] : logs[authority].passes) {
    if (tick <= last) all.insert(all.end(), pass.emitted.begin(), pass.emitted.end());
  }
  std::ranges::sort(all);
  return all;
}

std::vector<Emitted> Trial::proven(MachineId id) {
  std::vector<Emitted> all;
  std::ranges::copy_if(logs[id].told, std::back_inserter(all), proves);
  std::ranges::sort(all);
  return all;
}

int Trial::false_starts(MachineId id, Cue cue) {
  int count = 0;
  for (const Told& one : logs[id].told) {
    if (one.cue == cue) count += int{one.action == Action::start} - int{proves(one)};
  }
  return count;
}

void Trial::expect_nothing_left_playing(MachineId id) {
  Log& log = logs[id];
  for (const Told& one : log.told) {
    if (one.cue != Cue::flame && one.cue != Cue::spark) continue;
    ASSERT_NE(log.last_actions[one.id], Action::start) << "machine " << id << " plays " << one;
  }
}

void Trial::expect_true_effects(MachineId id) {
  expect_nothing_left_playing(id);
  const std::vector<Emitted> real = truth(id);
  const std::vector<Emitted> believed = proven(id);
  std::vector<Emitted> missed;
  std::vector<Emitted> invented;
  std::ranges::set_difference(real, believed, std::back_inserter(missed));
  std::ranges::set_difference(believed, real, std::back_inserter(invented));
  EXPECT_TRUE(missed.empty()) << "machine " << id << " missed " << missed.size() << ": "
                              << missed[0];
  EXPECT_TRUE(invented.empty()) << "machine " << id << " invented " << invented[0];
}

const Heard& Trial::await(const Asked& request) {
  for (double ms = sim().now_ms(); !request.answer; ms += 2) {
    const bool goes_on = sim().run_until(ms) && ms < 120000;
    if (!goes_on && !request.answer) throw std::runtime_error("no answer came");
  }
  return *request.answer;
}

std::vector<Given> Trial::given(MachineId id, const Asked& request) {
  std::vector<Given> found;
  for (const auto& [tick, pass] : logs[id].passes) {
    for (const Given& one : pass.given) {
      if (one.serial == request.serial) found.push_back(one);
    }
  }
  return found;
}

void Trial::expect_true_answers_on(MachineId authority) {
  const Tick last = matches_.at(authority)->stats().confirmed_tick;
  std::map<int, Given> decided;
  std::map<int, int> newest;  // by player
  for (const auto& [tick, pass] : logs[authority].passes) {
    for (const Given& one : pass.given) {
      if (tick > last || misled.contains(testkit::machine_of_player(scenario.options, one.player)))
        continue;
      EXPECT_TRUE(decided.emplace(one.serial, one).second)
          << "a step had " << one.serial << " twice";
      EXPECT_EQ(one.id, asked.at(one.serial).id);
      EXPECT_LE(std::exchange(newest[one.player], one.serial), one.serial) << "out of order";
    }
  }
  // Peers that have dropped each other may each have a truth of their own.
  std::map<MachineId, bool> parted;
  for (const MachineId id : machines()) parted[id] = sim_ && !events(id, EventKind::left).empty();
  for (const Asked& request : asked) {
    if (!request.answer || misled.contains(request.machine)) continue;
    const Heard& answer = *request.answer;
    const auto found = decided.find(request.serial);
    const bool was_given = found != decided.end();
    bool right = true;
    if (answer.outcome == Outcome::timed_out) {
      right = answer.reason == reason::ended || (answer.reason == reason::expired && !was_given);
    } else if (!served() && authority != request.machine && parted[request.machine]) {
      continue;
    } else if (was_given) {
      right = found->second.accepted == answer.accepted() && found->second.tick == answer.tick;
    } else if (served() || authority == request.machine) {
      right = !answer.accepted();
    }
    EXPECT_TRUE(right) << "request " << request.serial << " of player " << request.player
                       << " had outcome " << static_cast<int>(answer.outcome) << ", reason "
                       << answer.reason << " and tick " << answer.tick << ", but machine "
                       << authority << " was given it at " << (was_given ? found->second.tick : -1);
  }
}

void Trial::expect_true_answers() {
  for (const MachineId id : machines()) {
    if (!served() || id == server) expect_true_answers_on(id);
    if (matches_.at(id)->phase() <= Phase::running || deaf.contains(id)) continue;
    for (const auto& [request_id, request] : logs[id].asked) {
      ASSERT_TRUE(request->answer) << "request " << request->serial << " never ended";
    }
  }
}

}  // namespace retcon::test
