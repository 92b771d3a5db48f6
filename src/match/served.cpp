#include "match/served.hpp"

#include <bit>

#include "effects/batch.hpp"

namespace retcon::core {
namespace {

Mail::Buffers message_buffers(const Config& config) {
  const auto bytes = static_cast<std::size_t>(config.message_buffer_bytes);
  return {bytes, bytes, bytes};
}

Mail::Buffers downward_buffers(const Config& config, std::size_t bytes) {
  return config.self == RETCON_SERVER ? Mail::Buffers{bytes, 0, 0} : Mail::Buffers{0, bytes, 0};
}

// For a whole window of shots that hit, at three cells each.
constexpr std::size_t receipt_buffer_bytes = ShotIntake::window * 3 * Cell::capacity;

}  // namespace

Served::Post::Post(const Config& config, const Schema& schema, Memory& memory)
    : has_receipts(schema.has_shots()),
      has_effects(!schema.effects().empty()),
      mail(message_buffers(config), memory),
      receipts(downward_buffers(config, schema.has_shots() ? receipt_buffer_bytes : 0), memory),
      effects(downward_buffers(config, EffectBatch::buffer_bytes(schema, config.players)), memory),
      packets(std::min(config.tick_us / 4, 4 * millisecond), 16) {}

Served::Served(const retcon_game& game, const retcon_options& options, Memory& memory)
    : Match(game, options, memory),
      sheets_(schema_, entity_layout_, layout_, memory),
      tick_clock_(config_.tick_rate),
      sampler_(game, schema_, sheets_, memory),
      triggers_(inputs_, local_),
      message_bytes_(memory.take<std::uint8_t>(CellRing::cells_for(config_.message_buffer_bytes) *
                                               Cell::capacity)),
      mail_sections_(1 + (schema_.has_shots() ? 1 : 0) + (schema_.effects().empty() ? 0 : 1)) {
  board_.carry(*this);
}

int Served::baseline_depth() const {
  const auto per_second = static_cast<unsigned>(config_.tick_rate / config_.snapshot_every_ticks);
  return static_cast<int>(std::clamp(std::bit_ceil(per_second + 1), 32U, 64U));
}

int Served::depth_for(Fine span) const {
  // An entity is drawn from a few snapshots before its time, and some of those may be lost.
  const Fine snapshots = span / fine_of(config_.snapshot_every_ticks) + 12;
  return std::max(baseline_depth(),
                  static_cast<int>(std::bit_ceil(static_cast<std::uint32_t>(snapshots))));
}

retcon_status Served::send(Machine to, std::span<const std::uint8_t> message,
                           retcon_delivery delivery, retcon_error* error) {
  const Channel* channel = board_.channel_to(to);
  if (channel == nullptr && config_.self != RETCON_SERVER) {
    return fail(error, RETCON_NOT_ALLOWED, Message("a client can send only to the server"));
  }
  // A client's messages may wait for its connection. A server's would reach whoever came next.
  if (channel == nullptr || channel->gone || departed() ||
      (config_.self == RETCON_SERVER && !channel->open())) {
    return fail(error, RETCON_INVALID_ARGUMENT,
                Message("%s is not connected", name_of(to).c_str()));
  }
  if (delivery != RETCON_DELIVERY_RELIABLE && delivery != RETCON_DELIVERY_UNRELIABLE) {
    return fail(error, RETCON_INVALID_ARGUMENT, Message("%d is no kind of delivery", delivery));
  }
  if (message.size() > static_cast<std::size_t>(config_.message_buffer_bytes)) {
    return fail(error, RETCON_INVALID_ARGUMENT,
                Message("a message of %zu bytes is larger than message_buffer_bytes, which is %d",
                        message.size(), config_.message_buffer_bytes));
  }
  if (delivery == RETCON_DELIVERY_UNRELIABLE && message.size() > Mail::max_loose_bytes) {
    return fail(error, RETCON_INVALID_ARGUMENT,
                Message("an unreliable message of %zu bytes is larger than the limit of %zu",
                        message.size(), Mail::max_loose_bytes));
  }
  if (post_of(channel - board_.channels().data()).mail.post(message, delivery)) return RETCON_OK;
  return fail(error, RETCON_BUFFER_FULL,
              Message("the messages that wait for %s leave no room for %zu bytes more",
                      name_of(to).c_str(), message.size()));
}

// Senders take turns, so that one's flood does not delay the others' messages.
const retcon_message* Served::next_message() {
  const std::span channels = board_.channels();
  for (std::size_t tried = 0; has_mail_ && tried < channels.size(); ++tried) {
    const std::size_t index = next_sender_++ % channels.size();
    if (const std::optional message = post_of(index).mail.take(message_bytes_.data())) {
      message_ = *message;
      message_.from = channels[index].machine;
      return &message_;
    }
  }
  has_mail_ = false;
  return nullptr;
}

bool Served::has_mail_to_deliver() {
  for (std::size_t index = 0; index < board_.channels().size(); ++index) {
    if (board_.channels()[index].open() && !post_of(index).mail.delivered()) return true;
  }
  return false;
}

Micros Served::patience_us(const Channel& channel) const {
  const Link& link = channel.link;
  const Micros trip_us = link.measured() ? link.rtt_us() + 4 * link.jitter_us() : 250 * millisecond;
  return trip_us + 2 * config_.tick_us;
}

int Served::write_mail(BitWriter& writer, Post& post, const Channel& channel, int room_bits,
                       bool is_for_mail) const {
  if (is_for_mail) post.packets.take(now_us());
  const int reserve_bits = writer.room() - room_bits;
  const auto left_bits = [&] { return writer.room() - reserve_bits; };
  const bool has_messages = post.mail.has_news(now_us());
  const bool has_receipts = post.sends_receipts && post.receipts.has_news(now_us());
  // The later kinds' reports must fit, whatever the earlier ones take.
  const auto at_most = [&](int bits) {
    return std::min({bits, room_bits, writer.room() - passenger_bits});
  };
  // Each kind leaves half to those that follow, but effects get at least one cell.
  if (!schema_.effects().empty()) {
    const int share_bits = has_messages || has_receipts
                               ? std::max(room_bits / 2, Mail::max_entry_bits + 64)
                               : room_bits;
    post.effects.write(writer, at_most(share_bits), now_us(), patience_us(channel));
  }
  const int before_bits = left_bits();
  if (schema_.has_shots()) {
    post.receipts.write(writer,
                        post.sends_receipts ? at_most(before_bits / (has_messages ? 2 : 1)) : 0,
                        now_us(), patience_us(channel));
  }
  const int receipt_bytes = (before_bits - left_bits()) / 8;
  post.mail.write(writer, left_bits(), now_us(), patience_us(channel));
  return receipt_bytes;
}

}  // namespace retcon::core
