#include "rewind/umpire.hpp"

#include <cmath>
#include <utility>

#include "pacing/playback_clock.hpp"
#include "rewind/minutes.hpp"

namespace retcon::core {

Umpire::Stand::Stand(Umpire& umpire, Machine machine, const Feed* feed, Mail* receipts,
                     Memory& memory)
    : players_(umpire.seats_.players_at(machine)),
      feed_(feed),
      receipts_(receipts),
      logs_(memory.take<SightLog>(players_.size())),
      cadences_(memory.take<Cadence>(players_.size())),
      shots_(umpire.schema_.has_shots() && !players_.empty(), memory) {
  const Schema& schema = umpire.schema_;
  if (memory.failed()) return;
  // A client's inputs are ahead by up to its prediction, and the server's own by their whole delay.
  const Limits& limits = umpire.limits_;
  const Tick ahead_ticks = feed != nullptr ? limits.prediction_ticks + limits.grace_ticks + 16
                                           : RETCON_MAX_INPUT_DELAY_TICKS + 1;
  int window_ms = 1000;
  for (const Schema::Type& type : schema.types())
    window_ms = std::max(window_ms, type.rules.compensation_window_ms);
  for (int track = 0; track < std::ssize(players_); ++track) {
    umpire.shooters_[players_[track]] = {this, track};
    if (schema.has_sights()) logs_[track] = SightLog(limits.grace_ticks + ahead_ticks, memory);
    if (schema.has_shots()) cadences_[track] = Cadence(limits.shots_per_second, window_ms, memory);
  }
}

void Umpire::Stand::clear() {
  for (const SightLog& log : logs_) log.clear();
  for (Cadence& cadence : cadences_) cadence.clear();
  shots_.clear();
  is_terse_ = false;
}

Umpire::Umpire(const retcon_game& game, const Schema& schema, const Seats& seats,
               const Captures& captures, const Sampler& sampler, const Glide& glide,
               Referee& referee, Limits limits, Memory& memory)
    : schema_(schema),
      seats_(seats),
      glide_(glide),
      referee_(referee),
      limits_(limits),
      context_(game.context),
      hook_(game.shot),
      hindsight_(schema, captures, sampler, limits.every_ticks, memory),
      shooters_(memory.take<Shooter>(seats.players())) {
  referee.attach(*this);
}

Ruling Umpire::look(Vantage& vantage, Tick tick) {
  const Shooter* found = shooter(vantage.player);
  if (found == nullptr)
    return {vantage.player == RETCON_NO_PLAYER ? RETCON_REFUSAL_NONE : RETCON_REFUSAL_NO_VIEW};
  const Testimony* testimony = &shot_testimony_;
  if (vantage.player != judged_player_) {
    if (!schema_.rewinds()) return {};
    const SightLog::Entry* entry =
        found->stand->logs_[found->track].newest(tick, limits_.grace_ticks);
    if (entry == nullptr || !codec_.read(entry->slip, input_testimony_))
      return {RETCON_REFUSAL_NO_VIEW};
    testimony = &input_testimony_;
  }
  // Each type would otherwise be rewound to a time of the client's choosing.
  const Tick longest_delay_ticks =
      PlaybackClock::longest_delay_ticks(schema_.tick_rate(), limits_.every_ticks);
  if (testimony->sight.glance.adaptive_delay > fine_of(longest_delay_ticks))
    return {RETCON_REFUSAL_TOO_OLD};
  if (found->stand->feed_ != nullptr) vantage.client_players = found->stand->players_;
  vantage.is_past = vantage.is_claimed = true;
  vantage.sight = &testimony->sight;
  vantage.glance = testimony->sight.glance;
  return {};
}

bool Umpire::is_on_own_screen(const Vantage& vantage, std::uint32_t type) const {
  const Schema::Type& described = schema_.types()[type];
  return vantage.sight != nullptr && shooter(vantage.player)->stand->feed_ == nullptr &&
         glide_.holds(described, vantage.time_of(described));
}

const BoxTree* Umpire::index(const Vantage& vantage, const Table& present, std::uint32_t type) {
  return is_on_own_screen(vantage, type) ? nullptr : hindsight_.index(vantage, present, type);
}

bool Umpire::recall(const Vantage& vantage, const Table& present, std::uint32_t type,
                    std::uint32_t slot, std::byte* out, Remarks& remarks) {
  if (is_on_own_screen(vantage, type)) {
    const Schema::Type& described = schema_.types()[type];
    return is_same_life(described, glide_.blend_at(type, slot, vantage.time_of(described), out),
                        out, present, slot);
  }
  const Feed* feed = vantage.sight != nullptr ? shooter(vantage.player)->stand->feed_ : nullptr;
  return hindsight_.recall(vantage, feed, present, type, slot, out, remarks);
}

// A receipt must not tell a client where something is that interest hides from it.
retcon_receipt Umpire::clients_copy(const Stand& stand, const World& world,
                                    retcon_receipt receipt) const {
  const std::uint32_t type = type_of(receipt.subject);
  const std::int32_t slot = world.find(type, receipt.subject);
  const Fine now = fine_of(referee_.tick());
  const Fine then = now - std::llround(receipt.rewound_ms / 1000 / schema_.seconds(1));
  const auto was_shown = [&](Fine time) {
    return slot < 0 || hindsight_.was_shown(*stand.feed_, type, slot, time);
  };
  const bool is_secret = !was_shown(then);
  if (!was_shown(now)) receipt.present = receipt.tested;
  if (!is_secret && !stand.is_terse_) return receipt;
  if (is_secret) receipt.notes = 0;
  // What the map stopped is no secret.
  if (stand.is_terse_ || receipt.entity != 0) receipt.contact = {};
  if (is_secret) receipt.entity = 0;
  receipt.subject = 0;
  receipt.tested = receipt.present = {{}, no_rotation};
  return receipt;
}

bool Umpire::file(const World& world, const retcon_receipt& receipt) {
  refused_shots_ += receipt.verdict == RETCON_VERDICT_REFUSED ? 1 : 0;
  const Shooter* found = shooter(receipt.player);
  if (found == nullptr) return true;
  const bool answers_shot = receipt.player == judged_player_ && !std::exchange(is_answered_, true);
  const Stand& stand = *found->stand;
  if (stand.receipts_ == nullptr) return true;
  const ReceiptSlip slip =
      codec_.write(SentReceipt{answers_shot, clients_copy(stand, world, receipt)});
  unsent_receipts_ += stand.receipts_->post(slip.data(), RETCON_DELIVERY_RELIABLE) ? 0 : 1;
  return true;
}

void Umpire::judge(Stand& stand, World& world, Tick tick, std::span<const bool> present,
                   bool is_over) {
  // A shot waits until its player has joined, and there is room for its receipt.
  while (const NumberedShot* shot = stand.shots_.due(is_over ? never : tick)) {
    if (stand.receipts_ != nullptr && !stand.receipts_->has_room_for(ReceiptSlip::capacity)) return;
    const bool is_present = present[stand.players_[shot->track]];
    if (!is_present && !is_over) return;
    judged_player_ = stand.players_[shot->track];
    is_answered_ = false;
    referee_.set_tick(tick, true);
    judge_one(stand, *shot, world, is_present, is_over);
    referee_.set_tick(tick, false);
    judged_player_ = RETCON_NO_PLAYER;
    stand.shots_.pop();
  }
}

void Umpire::judge_one(Stand& stand, const NumberedShot& sent, World& world, bool is_present,
                       bool is_over) {
  retcon_query query{sizeof query};
  retcon_shot shot{sizeof shot, judged_player_, &query};
  const auto refuse = [&](Ruling why) {
    referee_.file(world, referee_.blank(shot.player, query.tag, why));
  };
  if (!codec_.read(sent.slip, shot_testimony_, query) || !is_valid(query, true))
    return refuse({RETCON_REFUSAL_BAD_QUERY});
  if (!is_present) return refuse({RETCON_REFUSAL_DECLINED});
  const retcon_moment seen{RETCON_MOMENT_SEEN, shot.player};
  Vantage vantage;
  if (const retcon_refusal why = referee_.open(seen, 0, vantage).refusal;
      why != RETCON_REFUSAL_NONE)
    return refuse({why});
  // Only now, so that those which an outage has made too old do not count against the rest.
  if (const int retry_ms = stand.cadences_[sent.track].take(shot_testimony_.fired_ms, now_us_))
    return refuse({RETCON_REFUSAL_TOO_FREQUENT, retry_ms});

  Transcript& transcript = world.layout->services().transcript;
  if (hook_ == nullptr) {
    retcon_receipt receipt = referee_.cast(world, seen, query);
    transcript.write(Transcript::Item::receipt,
                     [&](ByteWriter& writer) { describe_ruling(writer, receipt); });
    return referee_.file(world, receipt);
  }
  if (!is_over) {
    transcript.write(Transcript::Item::shot,
                     [&](ByteWriter& writer) { describe_shot(writer, shot.player, query); });
    hook_(context_, &world, &shot);
  }
  if (!is_answered_) refuse({RETCON_REFUSAL_DECLINED});
}

}  // namespace retcon::core
