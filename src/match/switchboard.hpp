#pragma once

#include <array>
#include <span>

#include "match/channel.hpp"
#include "match/config.hpp"

namespace retcon::core {

// What packets carry in server mode, in place of the streams of inputs between peers.
class Cargo {
 public:
  enum class Verdict : std::uint8_t { read, invalid, unread };

  // A packet that others have overtaken is read too. Each section is believed once it is checked.
  virtual Verdict read(Channel& channel, const Packet& packet, BitReader& reader,
                       std::int64_t sequence, bool is_newest) = 0;
  // Returns what is to follow from the next byte on, or null.
  virtual Ending* write(Channel& channel, BitWriter& writer) = 0;
  // Another machine is taking that channel's seat.
  virtual void restart(Channel& channel) = 0;

 protected:
  ~Cargo() = default;
};

// Turns datagrams into packets and back, on all of a machine's channels. Between peers, a datagram
// is read to its end and checked before any of it is believed.
class Switchboard {
 public:
  struct Counts {
    std::int64_t sent_bytes = 0;
    std::int64_t sent_packets = 0;
    int largest_packet_bytes = 0;
    std::int64_t received_bytes = 0;
    std::int64_t received_packets = 0;
    std::int64_t invalid_packets = 0;
    std::int64_t repeated_packets = 0;
    std::int64_t ignored_inputs = 0;
  };

  struct Incoming {
    Channel* channel = nullptr;      // null if the datagram was dropped
    const Packet* packet = nullptr;  // null if it holds no news; its inputs are in the table
    bool proven = false;
    bool connects = false;
    bool refused = false;  // see refusal()
    bool vacant = false;
  };

  Switchboard(const Config& config, const retcon_game& game, InputTable& inputs, Memory& memory);

  void carry(Cargo& cargo) { cargo_ = &cargo; }
  void set_nonce(std::uint64_t nonce) { nonce_ = nonce; }
  [[nodiscard]] std::uint64_t nonce() const { return nonce_; }
  // Forgets every link, and greets the others as a new machine.
  void start_over(std::uint64_t nonce);

  // From now on it meets only the machines of that reign.
  void set_lineage(std::int64_t lineage) { terms_[term_host] = lineage; }
  // Makes that channel an ordinary one, with nobody at its other end yet.
  void reseat(Channel& channel) { add_channel(channel.machine, &channel - channels_.data()); }

  [[nodiscard]] std::span<Channel> channels() const { return channels_; }
  // Null if there is none.
  [[nodiscard]] Channel* channel_to(Machine machine) const {
    const auto index = static_cast<std::size_t>(machine) - RETCON_SERVER;
    return index < by_machine_.size() ? by_machine_[index] : nullptr;
  }

  // The way to the furthest machine that is no spectator, leaving out `ignored`.
  [[nodiscard]] Distance furthest(const Channel* ignored = nullptr) const;

  Incoming receive(Machine from, std::span<const std::uint8_t> datagram, Micros now_us);

  // The short way for nearly every packet among peers: the newest on a link that is up, with a
  // short number, inputs and no parts. Null, having changed nothing, for any other datagram, which
  // is then for `receive`.
  Channel* receive_plain(Machine from, std::span<const std::uint8_t> datagram, Micros now_us);

  // The short way in server mode. This is null unless that is a packet on a link that is up, which
  // then goes to the next two in place of `receive`.
  [[nodiscard]] Channel* known_sender(Machine from, std::span<const std::uint8_t> datagram) const {
    Channel* channel = channel_to(from);
    const bool is_known = channel != nullptr && channel->handshake.complete() &&
                          has_sound_size(datagram) && !is_greeting(datagram);
    return is_known ? channel : nullptr;
  }
  // Copies it to where a reader can run past its end, and returns its size.
  int take_in(std::span<const std::uint8_t> datagram);
  template <class Role>
  Incoming receive_cargo(Role& role, Channel& channel, int size, Micros now_us);

  [[gnu::noinline]] const retcon_datagram* send_greeting(Channel& channel, Micros now_us);
  // Fill in the packet that `begin_packet` returns, then send it.
  Packet& begin_packet() {
    packet_.clear();
    return packet_;
  }
  [[gnu::noinline]] const retcon_datagram* send_packet(Channel& channel, Micros now_us);
  // The short way, outside server mode, for a packet with inputs and no parts.
  const retcon_datagram* send_plain(Channel& channel, Micros now_us);
  // And in server mode, for any packet.
  template <class Role>
  const retcon_datagram* send_cargo(Role& role, Channel& channel, Micros now_us);

  // Until then, a machine that has fallen silent may start afresh and take its seat again.
  void close_seats() { seats_open_ = false; }

  [[nodiscard]] Term refused_term() const { return refused_term_; }
  [[nodiscard]] const Message& refusal() const { return refusal_; }
  // Describes the last greeting that was meant for another machine, to explain a failure.
  [[nodiscard]] const Message& misdirected() const { return misdirected_; }
  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  void add_channel(Machine machine, std::size_t index);
  [[gnu::noinline]] Incoming receive_greeting(Machine from, int size, Micros now_us);
  Incoming receive_packet(Channel& channel, int size, Micros now_us);
  [[gnu::noinline]] Incoming receive_any_cargo(Channel& channel, int size, Micros now_us);
  Incoming accept(Channel& channel, std::int64_t sequence, int size, Micros now_us);
  [[gnu::noinline]] void hear_echo(Channel& channel, Micros now_us);
  void await_newcomer(Channel& channel);
  void start_afresh(Channel& channel);
  void apply_inputs(Channel& channel);
  [[gnu::noinline]] void apply_under_relay(const Channel& relay);
  [[gnu::noinline]] const retcon_datagram* send_any_cargo(Channel& channel, Micros now_us);
  bool read_body(BitReader& reader, Channel& channel);
  // The inputs of players who are gone, which follow the streams in a packet with a roster.
  [[gnu::noinline]] void read_forwarded(BitReader& reader, const Channel& channel);
  [[gnu::noinline]] void write_forwarded(BitWriter& writer) const;
  BitWriter begin_streams(Channel& channel, Micros now_us);
  const retcon_datagram* emit(const Channel& channel, int size) {
    return emit(channel, size, out_.data());
  }
  const retcon_datagram* emit(const Channel& channel, int size, const std::uint8_t* data);
  static bool has_sound_size(std::span<const std::uint8_t> datagram) {
    return datagram.size() > Link::tag_bytes && datagram.size() <= RETCON_MAX_DATAGRAM_BYTES;
  }
  static Incoming drop(std::int64_t& count) {
    ++count;
    return {};
  }

  const Config& config_;
  InputTable& inputs_;
  Terms terms_;
  const Outline outline_;
  std::uint64_t nonce_ = 0;
  std::span<Channel> channels_;
  std::span<Channel*> by_machine_;
  Cargo* cargo_ = nullptr;
  Counts counts_;
  retcon_datagram datagram_{};
  Delivery delivery_;
  Packet packet_{};
  PacketBuffer in_{};
  PacketBuffer out_{};
  bool seats_open_ = true;
  Term refused_term_ = term_count;
  Message refusal_;
  Message misdirected_;
};

}  // namespace retcon::core
