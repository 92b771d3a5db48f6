// A match's part in making a recording: its heading, and the figures and events that go with it.
#include <new>

#include "match/match.hpp"

namespace retcon::core {

Heading Match::heading_for(const retcon_game& game, const char* notes) const {
  return {game.name,
          game.version,
          game.settings,
          fingerprint_of(game, config_.setting()),
          notes != nullptr ? notes : "",
          config_.mode,
          config_.self,
          config_.players,
          config_.tick_rate,
          config_.start_tick,
          config_.end_tick == never ? 0 : config_.end_tick,
          config_.prediction_window_ticks,
          config_.snapshot_every_ticks};
}

void Match::open_recorder(const retcon_game& game, const retcon_options& options, History& history,
                          Memory& memory) {
  if (options.record_bytes == 0 || memory.failed()) return;
  logged_fields_ = memory.take<FieldCounts>(schema_.numbers());
  void* place = memory.take_bytes(sizeof(Recorder));
  if (place == nullptr) return;
  const int key_frame_ticks =
      options.key_frame_ticks == RETCON_AUTO ? 5 * config_.tick_rate : options.key_frame_ticks;
  recorder_ =
      new (place) Recorder(heading_for(game, options.record_notes),
                           {static_cast<std::uint64_t>(options.record_bytes), key_frame_ticks,
                            options.record_changes, game.opaque_capacity, config_.shots_per_second},
                           schema_, layout_, history, events_, memory);
}

void Match::keep_log(bool is_last) {
  events_.for_each_since(logged_events_, [&](const retcon_event& event) {
    recorder_->log({.kind = LogEntry::event,
                    .subject = event.kind,
                    .tick = event.tick - config_.start_tick,
                    .machine = event.machine,
                    .value = event.value,
                    .player = event.player,
                    .message = event.message});
  });
  recorder_->flush_if_overdue(now_us());
  const Tick ticks = recorder_->ticks() - logged_tick_;
  if (ticks < (is_last ? 1 : config_.tick_rate)) return;
  logged_tick_ = recorder_->ticks();
  recorder_->log({.kind = LogEntry::sample, .tick = logged_tick_, .value = ticks});
  log_figures();
  if (serves()) log_field_figures();
}

void Match::log_figures() {
  for (const Channel& channel : board_.channels()) {
    if (!channel.open() || !channel.link.measured()) continue;
    for (const auto& [kind, value] :
         {std::pair<retcon_figure_kind, std::int64_t>(RETCON_FIGURE_RTT_US, channel.link.rtt_us()),
          {RETCON_FIGURE_LOSS_PERMILLE, static_cast<std::int64_t>(1000 * channel.link.loss())}})
      recorder_->log({LogEntry::figure, kind, 0, channel.machine, value});
  }
  const retcon_stats now = stats();
  const decltype(logged_counts_) counts{now.sent_bytes,     now.received_bytes, now.rollbacks,
                                        now.replayed_ticks, now.stalled_ticks,  now.late_inputs};
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const auto kind = static_cast<retcon_figure_kind>(RETCON_FIGURE_SENT_BYTES + i);
    if (const std::int64_t more = counts[i] - std::exchange(logged_counts_[i], counts[i]); more > 0)
      recorder_->log({LogEntry::figure, kind, 0, RETCON_NO_MACHINE, more});
  }
}

void Match::log_field_figures() {
  for (std::uint32_t type = 0; type < schema_.types().size(); ++type) {
    const Schema::Type& described = schema_.types()[type];
    for (std::uint32_t field = 0; field <= described.fields.size(); ++field) {
      const std::uint32_t number =
          field > 0 ? described.fields[field - 1].number : described.number;
      const auto log = [&](retcon_figure_kind kind, std::int64_t& logged, std::int64_t count) {
        if (const std::int64_t more = count - std::exchange(logged, count); more > 0)
          recorder_->log({LogEntry::figure, kind, 0, RETCON_NO_MACHINE, more, type + 1, field});
      };
      const retcon_field_stats& now = *fields_.stats(number);
      log(RETCON_FIGURE_CORRECTIONS, logged_fields_[number].corrections, now.corrections);
      log(RETCON_FIGURE_FIELD_BYTES, logged_fields_[number].sent_bytes, now.sent_bytes);
    }
  }
}

const retcon_bytes* Match::next_recorded() {
  return recorder_ != nullptr ? recorder_->next_bytes() : nullptr;
}

retcon_status Match::clip(retcon_tick from, bool is_bare, ByteWriter& writer, retcon_error* error) {
  if (recorder_ == nullptr) {
    return fail(error, RETCON_NOT_ALLOWED,
                Message("this match is not recorded: a peer, a spectator or a server is, with "
                        "record_bytes"));
  }
  if (phase_ <= RETCON_PHASE_RUNNING && !busy_) keep_log(false);
  const Tick tick = std::max(from, config_.start_tick) - config_.start_tick;
  if (const Message fault = recorder_->write_clip(tick, is_bare, phase_, writer); !fault.empty())
    return fail(error, RETCON_OUT_OF_ORDER, fault);
  if (writer.ok()) return RETCON_OK;
  return fail(error, RETCON_BUFFER_FULL, Message("the clip has %zu bytes", writer.size()));
}

}  // namespace retcon::core
