// A client's sights and shots, and their receipts.
#include "match/client.hpp"

namespace retcon::core {

int Client::snapshot_depth() const {
  const Fine adaptive =
      fine_of(PlaybackClock::longest_delay_ticks(config_.tick_rate, config_.snapshot_every_ticks));
  Fine span = 0;
  for (const Schema::Type& type : schema_.types()) {
    // A step that is replayed looks again at what was drawn a round trip ago.
    const Fine replayed =
        type.is_rewound && schema_.has_sights() ? fine_of(config_.prediction_window_ticks) : 0;
    span = std::max(span, (type.adapts_delay ? adaptive : type.delay) + replayed);
  }
  return depth_for(span);
}

std::span<SightLog> Client::take_sight_logs(Memory& memory) const {
  const std::span logs = memory.take<SightLog>(local_.tracks().size());
  const Tick ticks =
      config_.prediction_window_ticks + RETCON_MAX_INPUT_DELAY_TICKS + 2 * grace_ticks();
  for (SightLog& log : logs) log = SightLog(schema_.has_sights() ? ticks : 0, memory);
  return logs;
}

bool Client::describe_frame(Sight& sight) {
  sight = playback_.sight();
  return playback_.has_drawn();
}

// Shots that found no room may follow for a moment after the end, as the server waits for them.
bool Client::takes_shots() const {
  return !bulletin_.over || (has_backlog() && now_us() - bulletin_us_ < 2 * second);
}

void Client::write_volley(BitWriter& writer, int spare_bits, bool is_for_mail) {
  // How long an input can be held up, and still be on time.
  const Tick timely_ticks = static_cast<Tick>(steering_.wanted_ticks(input_sender_.loss())) + 2 +
                            frame_us_ / config_.tick_us;
  std::array<ShotSender::Unacked, RETCON_MAX_PLAYERS> unacked{};
  for (const int track : local_.tracks()) {
    if (schema_.has_sights())
      unacked[track] = {input_sender_.first_unacked(track), inputs_.frontier(track) - timely_ticks,
                        inputs_.frontier(track)};
  }
  const bool is_for_shots = wants_packet_for_shots();
  if (is_for_shots) post_.packets.take(now_us());
  const bool shares = is_for_mail || !selection_.delegated().empty();
  const int room_bits =
      is_for_shots ? spare_bits : (spare_bits - passenger_bits) / (shares ? 2 : 1);
  // A shot waits on the server for its tick.
  const Micros wait_us = patience_us(server()) + 2 * config_.tick_us;
  shots_.write(writer, room_bits, sight_logs_, std::span(unacked).first(sight_logs_.size()),
               now_us(), wait_us);
}

void Client::take_receipts() {
  while (const std::optional message = post_.receipts.take(receipt_bytes_.data())) {
    SentReceipt sent;
    if (!codec_.read({message->data, message->size}, sent) ||
        local_.track_of(sent.receipt.player) < 0)
      continue;
    if (sent.answers_shot) shots_.note_answer();
    referee_.receipts().add(sent.receipt);
    if (phase() == RETCON_PHASE_FINISHED) supervise_soon();
  }
}

}  // namespace retcon::core
