#include "gallery.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <stdexcept>
#include <tuple>

std::ostream& operator<<(std::ostream& out, const retcon_vec3& v) {
  return out << std::setprecision(17) << '(' << v.x << ", " << v.y << ", " << v.z << ')';
}

std::ostream& operator<<(std::ostream& out, const retcon_quat& q) {
  return out << retcon_vec3{q.x, q.y, q.z} << " w " << q.w;
}

namespace retcon::test {
namespace {

auto members_of(const Receipt& r) {
  return std::tuple(r.tag, r.tick, static_cast<int>(r.verdict), static_cast<int>(r.refusal),
                    r.retry_ms, r.rewound_ms, r.entity, r.subject, r.contact.share, r.contact.point,
                    r.contact.normal, r.contact.part, r.tested.position, r.tested.rotation,
                    r.present.position, r.present.rotation, r.replaced, r.capped, r.extrapolated,
                    r.fading, r.shielded, r.evaded);
}

// `given`, less what a server may leave out of a copy and `got` lacks.
Receipt stripped_like(const Receipt& got, Receipt given) {
  if (got.present.position == got.tested.position) given.present = given.tested;
  if (got.subject != 0) return given;
  Receipt bare = got;
  std::tie(bare.tag, bare.tick, bare.verdict, bare.refusal, bare.retry_ms) =
      std::tie(given.tag, given.tick, given.verdict, given.refusal, given.retry_ms);
  bare.tested = bare.present = {{}, no_rotation};
  return bare;
}

std::vector<Receipt> sorted_for(int player, std::vector<Receipt> all) {
  std::erase_if(all, [player](const Receipt& receipt) { return receipt.player != player; });
  std::ranges::stable_sort(all, {}, [](const Receipt& r) { return std::pair(r.tick, r.tag); });
  return all;
}

template <class T>
Drawn<T> as_drawn(const Match& match, Entity<const T> entity) {
  return {*entity, entity.id(), match.appearance(entity.id()).value()};
}

}  // namespace

void straight_course(Target& target, double seconds) {
  target.position = {target_speed * seconds, 0, lane_width * target.index};
  target.velocity = {target_speed, 0, 0};
}

void round_course(Target& target, double seconds) {
  constexpr double rate = 5;
  constexpr double radius = 0.9;  // so no target comes over another's lane
  const double angle = rate * seconds + target.index;
  target.position =
      Vec3{std::cos(angle), 0, std::sin(angle)} * radius + Vec3{0, 0, lane_width * target.index};
  target.velocity = Vec3{-std::sin(angle), 0, std::cos(angle)} * (radius * rate);
  target.turn = turned_about({0.6, 0.8, 0}, angle);
  target.spin = Vec3{0.6, 0.8, 0} * rate;
}

Query ray_down(Vec3 point, std::uint64_t tag) {
  return ray(point + Vec3{0, 10, 0}, {0, -20, 0}, tag);
}

Quat turned_about(Vec3 unit_axis, double radians) {
  const Vec3 part = unit_axis * std::sin(radians / 2);
  return {part.x, part.y, part.z, std::cos(radians / 2)};
}

double radians_between(Quat a, Quat b) {
  const Quat change = a * inverse(b);
  return 2 * std::atan2(length({change.x, change.y, change.z}), std::abs(change.w));
}

testing::AssertionResult is_near(Vec3 got, Vec3 wanted, double within) {
  if (length(got - wanted) <= within) return testing::AssertionSuccess();
  return testing::AssertionFailure() << got << " is not within " << within << " of " << wanted;
}

Gallery::Gallery(const Impairment& link, int players) {
  options = {.mode = Mode::server, .players = players, .snapshot_every_ticks = 3};
  scenario.link = link;
  scenario.machines = {{.id = 0, .frame_rate = 144}};
}

Game<Aim> Gallery::declare() const {
  Game<Aim> game("gallery");
  game.input(field("throttle", &Aim::throttle), field("tap", &Aim::tap).momentary().trigger(),
             field("hold", &Aim::hold).trigger(), field("tag", &Aim::tag),
             field("from", &Aim::from), field("path", &Aim::path),
             field("wave", &Aim::wave).momentary());
  game.entity<Runner>("runner", 8, runner_rules, field("position", &Runner::position).position(),
                      field("steps", &Runner::steps).range(0, 1e6),
                      field("hp", &Runner::hp).authoritative(),
                      field("jumps", &Runner::jumps).teleports(),
                      field("secret", &Runner::secret).smooth().controller_only());
  game.entity<Target>(
      "target", targets + 4, target_rules, field("index", &Target::index),
      field("position", &Target::position).position().range(-4096, 4096).precision(precision),
      field("velocity", &Target::velocity).rate_of(has_rates ? "position" : ""),
      field("turn", &Target::turn).quaternion().precision(1e-5).orientation(),
      field("spin", &Target::spin).rate_of(has_rates ? "turn" : ""),
      field("dial", &Target::dial).angle().precision(1e-5).smooth(),
      field("fuel", &Target::fuel).range(0, 1).smooth(), field("glow", &Target::glow).smooth(),
      field("height", &Target::height).rewindable(), field("stamp", &Target::stamp),
      field("hp", &Target::hp).range(0, 1e6), field("jumps", &Target::jumps).teleports(),
      field("life", &Target::life).life(), field("shield", &Target::shield).shield(),
      field("dash", &Target::dash).evasion());
  game.entity<Slab>("slab", 1, slab_rules, field("position", &Slab::position).position());
  game.shapes<Slab>([](const Slab&, Shapes& shapes) { shapes.add(box({}, {1, 0.25, 1})); });
  game.setup([this](World& world, int /*players*/) {
    for (int index = 0; index < targets; ++index) world.spawn(Target{.index = index, .hp = 1000});
    if (slab_course) world.spawn(Slab{});
    move_along_courses(world, options.start_tick);
  });
  return game;
}

void Gallery::move_along_courses(World& world, Tick state) const {
  for (auto target : world.each<Target>()) {
    target->stamp = static_cast<int>(state - options.start_tick);
    course(*target, seconds_at(state));
  }
  if (!slab_course) return;
  for (auto slab : world.each<Slab>()) slab->position = slab_course(seconds_at(state));
}

void Gallery::run_step(MachineId id, World& world, Step<Aim>& step) {
  for (int player = 0; player < step.players(); ++player) {
    if (step.joined(player)) {
      world.spawn(Runner{.position = {0, 0, -lane_width * (player + 1)}, .hp = 100}, player);
    }
    if (step.left(player)) world.despawn(world.controlled_by<Runner>(player).id());
    const Aim aim = step.input(player);
    if (!aim.tap && !aim.hold) continue;
    const Receipt receipt = world.seen_by(player).shoot(ray(aim.from, aim.path, aim.tag));
    stepped[id].push_back(receipt);
    const auto target = world.find<Target>(receipt.entity);
    if (receipt.hit() && target) --target->hp;
  }
  for (auto runner : world.each<Runner>()) {
    runner->position.x += step.input(runner.controller()).throttle * stride;
    runner->secret = ++runner->steps;
  }
  move_along_courses(world, step.tick() + 1);
  if (on_step) on_step(id, world, step);
}

void Gallery::note_frame(MachineId id, Match& updated) {
  while (const auto task = by_tasks ? updated.next_task() : std::nullopt) {
    if (task->kind() != Task::Kind::step) continue;
    World world = task->world();
    Step<Aim> step = task->step<Aim>();
    run_step(id, world, step);
  }
  while (const auto receipt = updated.next_receipt()) receipts[id].push_back(*receipt);
  if (viewers.contains(id) && updated.phase() == Phase::running) {
    const View view = updated.view();
    const ViewTime time = updated.view_time<Target>();
    Frame frame{sim_->now_ms(), seconds_at(time.tick, time.fraction),
                seconds_at(updated.stats().confirmed_tick + 1)};
    for (auto target : view.each<Target>()) frame.targets.push_back(as_drawn(updated, target));
    for (auto runner : view.each<Runner>()) {
      frame.runners.emplace(runner.controller(), as_drawn(updated, runner));
    }
    for (auto runner : updated.state().each<Runner>()) {
      frame.simulated.emplace(runner.controller(), *runner);
    }
    frames[id].push_back(std::move(frame));
  }
  if (on_frame) on_frame(id, updated);
}

Result<Match> Gallery::create_match(const Options& machine_options) {
  const MachineId id = machine_options.machine;
  Game<Aim> game = declare();
  if (!by_tasks) {
    game.step([this, id](World& world, Step<Aim>& step) { run_step(id, world, step); });
  }
  if (id == authority()) {
    game.confirmed(
        [this](const View&, const Step<Aim>&, std::uint64_t hash) { hashes.push_back(hash); });
  }
  if (script) game.sample(script);
  if (adjust) adjust(game);
  return Match::create(game, machine_options);
}

Simulator& Gallery::sim() {
  if (sim_) return *sim_;
  auto created =
      Simulator::create(scenario, [this](const Options& given) { return create_match(given); });
  if (!created) throw std::invalid_argument(created.error().message);
  sim_.emplace(std::move(*created));
  sim_->after_update([this](MachineId id, Match& updated) { note_frame(id, updated); });
  sim_->filter([this](MachineId from, MachineId to, std::span<const std::uint8_t> bytes) {
    EXPECT_LE(std::ssize(bytes), RETCON_MAX_DATAGRAM_BYTES);
    return !loses || !loses(from, to, bytes);
  });
  return *sim_;
}

void Gallery::run_to(double seconds) {
  for (double ms = sim().now_ms(); seconds_at(match(authority()).stats().tick) < seconds; ms += 4) {
    if (!sim().run_until(ms) || ms > 120'000) throw std::runtime_error("that time never came");
  }
}

const Frame& Gallery::next_frame() {
  const std::size_t count = frames[0].size();
  const double start_ms = sim().now_ms();
  for (double ms = start_ms; frames[0].size() == count; ++ms) {
    if (!sim().run_until(ms) || ms > start_ms + 10'000) throw std::runtime_error("no frame came");
  }
  return frames[0].back();
}

void Gallery::finish() {
  const testkit::Report report = sim().run();
  EXPECT_TRUE(report.ok) << report.problem;
}

void Gallery::cut_for(double ms, MachineId from, MachineId to) {
  ASSERT_TRUE(sim().schedule({sim().now_ms(), Kind::cut, from, to}));
  ASSERT_TRUE(sim().schedule({sim().now_ms() + ms, Kind::heal, from, to}));
}

void Gallery::expect_copy(const Receipt& got, const Receipt& given) const {
  EXPECT_EQ(members_of(got), members_of(strips_receipts ? stripped_like(got, given) : given));
}

Receipt Gallery::judge(const Query& query, double earlier_ms) {
  const std::size_t count = receipts[0].size();
  const Result<> fired = match().shoot(0, query, earlier_ms);
  if (!fired) throw std::runtime_error(fired.error().message);
  for (int waits = 0; receipts[0].size() == count; ++waits) {
    if (waits == 500) throw std::runtime_error("no receipt came");
    run_for(10);
  }
  expect_copy(receipts[0].back(), receipts[server].back());
  return receipts[0].back();
}

double Gallery::seconds_at(Tick tick, double fraction) const {
  return (static_cast<double>(tick - options.start_tick) + fraction) / options.tick_rate;
}

Target Gallery::on_course(double seconds, int index) const {
  Target target{.index = index};
  course(target, seconds);
  return target;
}

double Gallery::last_snapshot_s(double seconds) const {
  const int every = options.snapshot_every_ticks;
  return std::floor(seconds * options.tick_rate / every + 1e-9) * every / options.tick_rate;
}

Vec3 Gallery::on_chord(double seconds, int index) const {
  const double interval_s = static_cast<double>(options.snapshot_every_ticks) / options.tick_rate;
  const double before_s = last_snapshot_s(seconds);
  const Vec3 before = on_course(before_s, index).position;
  const Vec3 after = on_course(before_s + interval_s, index).position;
  return before + (after - before) * ((seconds - before_s) / interval_s);
}

std::span<const Frame> Gallery::frames_from(double seconds, MachineId id) {
  const std::vector<Frame>& all = frames[id];
  const auto first =
      std::ranges::find_if(all, [seconds](const Frame& frame) { return frame.view_s >= seconds; });
  if (all.end() - first < 2) throw std::runtime_error("too few frames were drawn from that time");
  return {first, all.end()};
}

void Gallery::expect_same_receipts(MachineId client, int player) {
  const std::vector<Receipt> given = sorted_for(player, receipts[authority()]);
  const std::vector<Receipt> got = sorted_for(player, receipts[client]);
  ASSERT_EQ(got.size(), given.size());
  for (std::size_t i = 0; i < got.size() && !testing::Test::HasFailure(); ++i) {
    expect_copy(got[i], given[i]);
  }
}

void on_shot(Gallery& gallery, std::function<void(World&, const Shot&)>& call) {
  gallery.adjust = [&call, earlier = gallery.adjust](Game<Aim>& game) {
    if (earlier) earlier(game);
    game.shot([&call](World& world, const Shot& shot) { call(world, shot); });
  };
}

void Marksman::on_frame(Gallery& gallery, Match& match) {
  if (match.phase() != Phase::running) return;
  std::vector<Entity<const Target>> shown;
  for (auto target : match.view().each<Target>()) {
    // A forged snapshot can give an entity an id that finds nothing.
    if (target.controller() != player_ && match.appearance(target.id())) shown.push_back(target);
  }
  aim_ = turns_away ? Aim{.from = {-99, 10, static_cast<double>(frames_)}, .path = {0, -20, 0}}
                    : Aim{.tag = aim_.tag, .from = aim_.from, .path = aim_.path};
  if (++frames_ % every_frames_ == 0 && !shown.empty()) {
    const auto target = shown[random_.between(0, std::ssize(shown) - 1)];
    const bool is_inside = random_.chance(0.5);
    const double reach = target_radius + (is_inside ? -1e-7 : 1e-7);
    const double bearing = random_.unit() * 7;
    const Vec3 edge = target->position + Vec3{std::cos(bearing), 0, std::sin(bearing)} * reach;
    const Query query = ray_down(edge, frames_);
    const ViewTime time = match.view_time<Target>();
    if (way_ == Way::tap)
      aim_ = {0, true, false, std::uint32_t(frames_), query.shape.centre, query.path};
    if (way_ == Way::tap || match.shoot(player_, query)) {
      sightings[frames_] = {as_drawn(match, target), gallery.seconds_at(time.tick, time.fraction),
                            is_inside};
    }
  }
  if (way_ == Way::tap) static_cast<void>(match.set_input(player_, aim_));
}

testing::AssertionResult Marksman::agrees_with(const Receipt& receipt) const {
  const auto found = sightings.find(receipt.tag);
  if (found == sightings.end()) {
    return testing::AssertionFailure() << "no shot was fired with the tag " << receipt.tag;
  }
  const auto& [target, view_s, is_inside] = found->second;
  const auto& [position, rotation] = receipt.tested;
  const bool is_exact = receipt.verdict == (is_inside ? Verdict::hit : Verdict::miss) &&
                        receipt.entity == (is_inside ? target.id : 0) &&
                        position == target.position && rotation == target.turn &&
                        receipt.fading == target.look.fading;
  const bool is_close = target.look.fading && is_near(position, target.position, fading_within) &&
                        radians_between(rotation, target.turn) < fading_within;
  if ((is_exact || is_close) && receipt.subject == target.id &&
      receipt.extrapolated == (target.look.source == Source::extrapolated) && !receipt.replaced &&
      !receipt.capped) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "at " << view_s << " s a shot went " << (is_inside ? "inside" : "outside") << " target "
         << target.id << " at " << target.position << " turned " << target.turn << ", of source "
         << static_cast<int>(target.look.source) << ", fading " << target.look.fading
         << "; its receipt is " << testing::PrintToString(members_of(receipt));
}

}  // namespace retcon::test
