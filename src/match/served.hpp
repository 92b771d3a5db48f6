#pragma once

#include "base/allowance.hpp"
#include "link/mail.hpp"
#include "match/match.hpp"
#include "pacing/tick_clock.hpp"
#include "rewind/triggers.hpp"
#include "snapshot/sheets.hpp"
#include "timeline/timeline.hpp"

namespace retcon::core {

// What a server and its clients have in common.
class Served : public Match, protected Cargo {
 public:
  retcon_status send(Machine to, std::span<const std::uint8_t> message, retcon_delivery delivery,
                     retcon_error* error) override;
  const retcon_message* next_message() override;
  retcon_status shoot(const retcon_shot& shot, retcon_error* error) override;

 protected:
  // A packet's number in a client's acknowledgement.
  static constexpr int receipt_bits = 14;
  // So many before that one can be told of by a bit each.
  static constexpr int receipt_mask_bits = 6;
  // What messages may take of a packet that goes out for another reason.
  static constexpr int passenger_bits = 160 * 8;

  // One link's messages, and the pace of the packets that go out for their sake alone.
  struct Post {
    Post(const Config& config, const Schema& schema, Memory& memory);
    [[nodiscard]] bool wants_packet(Micros now_us) const {
      return (mail.has_news(now_us) || (has_effects && effects.has_news(now_us)) ||
              (has_receipts && sends_receipts && receipts.has_news(now_us))) &&
             packets.open(now_us);
    }
    [[nodiscard]] bool is_idle(Micros now_us) const {
      return mail.is_idle(now_us) && (!has_effects || effects.is_idle(now_us)) &&
             (!has_receipts || receipts.is_idle(now_us));
    }

    bool has_receipts;
    bool has_effects;
    bool sends_receipts = true;
    Mail mail;
    Mail receipts;  // of shots, from the server
    Mail effects;   // likewise
    Allowance packets;
  };

  Served(const retcon_game& game, const retcon_options& options, Memory& memory);
  ~Served() = default;

  // For the channel at that index.
  [[nodiscard]] virtual Post& post_of(std::size_t channel) = 0;
  [[nodiscard]] bool has_mail_to_deliver() override;

  // Returns the bytes that went on receipts.
  int write_mail(BitWriter& writer, Post& post, const Channel& channel, int room_bits,
                 bool is_for_mail) const;
  // Each is led by a flag, and is no more than that while it is idle.
  [[nodiscard]] int mail_sections() const { return mail_sections_; }
  void read_mail(BitReader& reader, Post& post) {
    if (!schema_.effects().empty()) post.effects.read(reader);
    if (schema_.has_shots()) post.receipts.read(reader);
    has_mail_ = post.mail.read(reader) || has_mail_;
  }
  // After which something that has not been acknowledged is sent again.
  [[nodiscard]] Micros patience_us(const Channel& channel) const;

  // ---- Shooting: served_shots.cpp ----
  // What the last frame showed. Returns false if there has been none.
  virtual bool describe_frame(Sight& sight) = 0;
  [[nodiscard]] virtual std::span<const SightLog> sight_logs() const = 0;
  [[nodiscard]] virtual bool takes_shots() const = 0;
  // The game holds shots that found no room, and so tries again in each frame.
  [[nodiscard]] bool has_backlog() const { return now_us() - refused_us_ < 250 * millisecond; }
  // Returns false if there is no room.
  virtual bool queue_shot(int track, const ShotSlip& slip) = 0;
  void note_input(int track, const void* input) override;
  void sample(Tick tick);

  [[nodiscard]] TimelineLimits limits() const {
    return {config_.start_tick, config_.end_tick,
            schema_.predicts() ? config_.max_prediction_ticks : 0, config_.max_steps_per_update};
  }
  // How many snapshots both ends keep as baselines: enough for a round trip of about half a second.
  [[nodiscard]] int baseline_depth() const;
  // Those, and enough to reach back by `span` for a view or a shot.
  [[nodiscard]] int depth_for(Fine span) const;
  // How late an input may be and still be worth sending.
  [[nodiscard]] Tick grace_ticks() const { return std::max(2, config_.tick_rate / 4); }

  Sheets sheets_;
  TickClock tick_clock_;
  Sampler sampler_;
  SlipCodec codec_;

 private:
  SightSlip sight_slip();
  bool testify();

  Triggers triggers_;
  Micros refused_us_ = -never;  // when a shot last found no room
  Testimony testimony_;
  std::span<std::uint8_t> message_bytes_;
  retcon_message message_{};
  std::size_t next_sender_ = 0;
  bool has_mail_ = false;
  int mail_sections_;
};

}  // namespace retcon::core
