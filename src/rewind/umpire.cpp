#include "rewind/umpire.hpp"

#include <utility>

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
  // A client's inputs come a few ticks early, and the server's own are here for their whole delay.
  const Tick ahead_ticks =
      feed != nullptr ? std::max(24, schema.tick_rate() / 2) : RETCON_MAX_INPUT_DELAY_TICKS + 1;
  for (int track = 0; track < std::ssize(players_); ++track) {
    umpire.shooters_[players_[track]] = {this, track};
    if (schema.has_sights())
      logs_[track] = SightLog(umpire.limits_.grace_ticks + ahead_ticks, memory);
    if (schema.has_sights() || schema.has_shots())
      cadences_[track] = Cadence(umpire.limits_.shots_per_second, memory);
  }
}

void Umpire::Stand::clear() {
  for (const SightLog& log : logs_) log.clear();
  for (Cadence& cadence : cadences_) cadence.clear();
  shots_.clear();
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
    return {vantage.player == RETCON_NO_PLAYER ? RETCON_NOT_REFUSED : RETCON_NO_VIEW};
  const Testimony* testimony = &shot_testimony_;
  if (vantage.player != judged_player_) {
    if (!schema_.rewinds()) return {};
    SightLog::Entry* entry = found->stand->logs_[found->track].newest(tick, limits_.grace_ticks);
    if (entry == nullptr || !codec_.read(entry->slip, input_testimony_)) return {RETCON_NO_VIEW};
    testimony = &input_testimony_;
    if (!std::exchange(entry->is_counted, true))
      entry->retry_ms = found->stand->cadences_[found->track].take(testimony->fired_ms, now_us_);
    if (entry->retry_ms > 0) return {RETCON_TOO_FREQUENT, entry->retry_ms};
  }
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

const BoxTree* Umpire::index(const Vantage& vantage, std::uint32_t type) {
  return is_on_own_screen(vantage, type)
             ? nullptr
             : hindsight_.index(type, vantage.time_of(schema_.types()[type]));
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
void Umpire::withhold_hidden(const Feed& feed, const World& world, retcon_receipt& receipt) const {
  const std::uint32_t type = type_of(receipt.subject);
  const std::int32_t slot = world.find(type, receipt.subject);
  if (slot < 0) return;
  const Fine now = fine_of(referee_.tick());
  if (hindsight_.was_shown(feed, type, slot, now)) return;
  receipt.present = receipt.tested;
  const auto rewound = static_cast<Fine>(receipt.rewound_ms / 1000 / schema_.seconds(1) + 0.5);
  if (receipt.entity == receipt.subject || hindsight_.was_shown(feed, type, slot, now - rewound))
    return;
  receipt.subject = receipt.notes = 0;
  receipt.tested = receipt.present = {{}, no_rotation};
}

bool Umpire::file(const World& world, retcon_receipt& receipt) {
  refused_shots_ += receipt.verdict == RETCON_REFUSED ? 1 : 0;
  const Shooter* found = shooter(receipt.player);
  if (found == nullptr) return true;
  const bool answers_shot = receipt.player == judged_player_ && !std::exchange(is_answered_, true);
  if (found->stand->feed_ != nullptr) withhold_hidden(*found->stand->feed_, world, receipt);
  Mail* mail = found->stand->receipts_;
  if (mail != nullptr &&
      !mail->post(codec_.write(SentReceipt{answers_shot, receipt}).data(), RETCON_RELIABLE))
    ++unsent_receipts_;
  return true;
}

void Umpire::judge(Stand& stand, World& world, Tick tick, bool is_over) {
  // A shot waits until there is room for its receipt.
  while (const NumberedShot* shot = stand.shots_.due(is_over ? never : tick)) {
    if (stand.receipts_ != nullptr && !stand.receipts_->has_room_for(ReceiptSlip::capacity)) return;
    judged_player_ = stand.players_[shot->track];
    is_answered_ = false;
    referee_.set_tick(tick, true);
    judge_one(stand, *shot, world, is_over);
    referee_.set_tick(tick, false);
    judged_player_ = RETCON_NO_PLAYER;
    stand.shots_.pop();
  }
}

void Umpire::judge_one(Stand& stand, const NumberedShot& sent, World& world, bool is_over) {
  retcon_shot shot{sizeof shot, judged_player_};
  const auto refuse = [&](Ruling why) {
    referee_.file(world, referee_.blank(shot.player, shot.query.tag, why));
  };
  if (!codec_.read(sent.slip, shot_testimony_, shot.query) || !is_valid(shot.query, true))
    return refuse({RETCON_BAD_QUERY});
  if (const int retry_ms = stand.cadences_[sent.track].take(shot_testimony_.fired_ms, now_us_))
    return refuse({RETCON_TOO_FREQUENT, retry_ms});

  const retcon_moment seen{RETCON_SEEN, shot.player};
  if (hook_ == nullptr) return referee_.file(world, referee_.cast(world, seen, shot.query));
  Vantage vantage;
  if (const retcon_refusal why = referee_.open(seen, 0, vantage).refusal; why != RETCON_NOT_REFUSED)
    return refuse({why});
  if (!is_over) hook_(context_, &world, &shot);
  if (!is_answered_) refuse({RETCON_DECLINED});
}

}  // namespace retcon::core
