#pragma once

#include "effects/tidings.hpp"
#include "match/served.hpp"
#include "predict/delegation.hpp"
#include "predict/prediction.hpp"
#include "replicate/input_uplink.hpp"
#include "requests/petitioner.hpp"
#include "rewind/recollection.hpp"
#include "snapshot/bulletin.hpp"

namespace retcon::core {

// Makes inputs for ticks that the server has yet to reach, and predicts what they will do.
// One without players only watches.
class Client final : public Served {
 public:
  Client(const retcon_game& game, const retcon_options& options, Memory& memory);

  // ---- Changing servers: client_hosts.cpp ----
  // What it takes along to the next.
  struct Belongings {
    Belongings(const Client& client, Memory& memory);

    std::span<std::byte> world;
    std::span<bool> present;  // by player
    LocalInputs::Seats seats{};
    IdSet automatic;
    std::int64_t next_request = 0;
    bool prediction = true;
    bool smoothing = true;
    bool has_started = false;
  };
  void pack(Belongings& belongings) const;
  // In place of the game's setup.
  void unpack(const Belongings& belongings);
  [[nodiscard]] const Replica& replica() const { return replica_; }

  void* edit(std::uint32_t type, retcon_entity entity) override;
  [[nodiscard]] const World* state() const override { return &timeline_.view(); }
  [[nodiscard]] retcon_stats stats() const override;
  [[nodiscard]] retcon_player_stats player_stats(int player) const override;

 private:
  [[nodiscard]] Channel& server() const { return board_.channels()[0]; }

  // ---- Life and traffic: client.cpp ----
  void set_up() override;
  void assume_live_state();
  void tear_down() override { timeline_.history().release_saves(); }
  bool supervise() override;
  void hear_farewell(Channel& channel, Farewell farewell) override;
  void conclude();
  [[nodiscard]] Micros send_interval_us(const Channel& channel) const override;
  void hear(Channel& /*channel*/, const Packet& /*packet*/) override {}
  void compose(Channel& channel, Packet& packet, bool report_due) override;
  Verdict read(Channel& channel, const Packet& packet, BitReader& reader, std::int64_t sequence,
               bool is_newest) override;
  void read_effects(BitReader& reader, const Bulletin& bulletin);
  void hear_bulletin(const Bulletin& bulletin);
  Ending* write(Channel& channel, BitWriter& writer) override;
  void write_receipts(BitWriter& writer);
  void restart(Channel& /*channel*/) override {}
  [[nodiscard]] Post& post_of(std::size_t /*channel*/) override { return post_; }

  [[nodiscard]] bool has_mail_to_deliver() override {
    return !shots_.all_answered() || petitioner_.awaits_answers() || Served::has_mail_to_deliver();
  }

  void lose_server(const Message& cause);
  bool part_from_host() override;
  [[nodiscard]] Candidacy candidacy() const override;
  void end_without_host(const Message& cause) override { depart(RETCON_PHASE_DROPPED, cause); }

  // ---- Shooting: client_shots.cpp ----
  [[nodiscard]] int snapshot_depth() const;
  [[nodiscard]] std::span<SightLog> take_sight_logs(Memory& memory) const;
  bool describe_frame(Sight& sight) override;
  [[nodiscard]] std::span<const SightLog> sight_logs() const override { return sight_logs_; }
  [[nodiscard]] bool takes_shots() const override;
  bool queue_shot(int track, const ShotSlip& slip) override {
    return shots_.add(track, inputs_.frontier(track), slip);
  }
  [[nodiscard]] bool wants_packet_for_shots() const {
    return shots_.has_news(now_us()) && post_.packets.open(now_us());
  }
  void write_volley(BitWriter& writer, int spare_bits, bool is_for_mail);
  void take_receipts();

  // ---- The clock: client_ticks.cpp ----
  void start_when_ready();
  bool begin_ticks() override;
  const retcon_task* run_ticks() override;
  [[nodiscard]] Micros next_tick_us() const override;
  [[nodiscard]] Head head() const override;
  [[nodiscard]] std::optional<Ledger::Clock> effect_clock() const override {
    return effect_clock_of(timeline_);
  }
  [[nodiscard]] int chosen_delay() const override;
  // How far past the server's last word an input must be, to reach it in time.
  [[nodiscard]] Tick lead_ticks() const;
  [[nodiscard]] int least_delay_ticks() const;
  void skip_ahead();
  void sample_due_ticks();
  void note_frame();
  void note_pause(bool paused);
  void note_cap();

  InputSender input_sender_;
  Replica replica_;
  Selection selection_;
  Attendance attendance_;
  Prediction prediction_;
  Prediction::Line timeline_;
  ClaimSender claim_sender_;
  Post post_;
  Playback playback_;
  std::span<SightLog> sight_logs_;
  ShotSender shots_;
  Recollection recollection_;
  std::span<std::uint8_t> receipt_bytes_;
  Tidings tidings_;
  Petitioner petitioner_;

  Bulletin bulletin_;  // the newest
  Micros bulletin_us_ = 0;
  Receipts receipts_;
  // The oldest packet that arrived before each of the last few reports, the newest report first.
  std::array<std::int64_t, 4> unreported_{never, never, never, never};

  Tick clock_tick_ = 0;  // the next to be sampled
  Micros updated_us_ = 0;
  Micros frame_us_ = 0;
  Micros revised_us_ = 0;
  Micros paused_us_ = -never;  // when it last was, if it has not been announced as resumed
  std::int64_t held_back_ticks_ = 0;
  Tick consensus_tick_ = 0;  // of state(), which is behind the replica until an update
  Tick head_before_ = 0;
  Tick clock_before_ = 0;
  int announced_capped_ = 0;
  bool paused_ = false;
  bool primed_ = false;
  bool edited_ = false;
  bool has_old_entities_ = false;  // from the last server, and not yet vouched for by this one
  mutable std::uint64_t hashed_version_ = ~std::uint64_t{0};
  mutable std::uint64_t hash_ = 0;
  Steering steering_;
  Micros corrections_told_us_ = 0;
  std::uint32_t next_told_field_ = 0;
};

}  // namespace retcon::core
