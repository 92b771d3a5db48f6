// The object behind retcon_gate. gate.cpp carries datagrams, and handshake.cpp opens sessions.
#pragma once

#include "seat_table.hpp"

namespace retcon::secure {

class Gatekeeper {
 public:
  using Arrival = retcon_gate_arrival;

  explicit Gatekeeper(const retcon_gate_options& options);
  Gatekeeper(const Gatekeeper&) = delete;
  Gatekeeper& operator=(const Gatekeeper&) = delete;
  ~Gatekeeper();

  [[nodiscard]] const SeatTable& seats() const { return seats_; }
  [[nodiscard]] retcon_machine machine() const { return machine_; }
  [[nodiscard]] bool has_shared_key() const { return shared_key_.has_value(); }

  // By the shared key if there is no token. Returns 0 if every session is in use.
  retcon_session connect(retcon_machine machine, const retcon_address& address,
                         const TokenLayout* token);
  void close(retcon_session handle) { seats_.close(handle); }
  bool seal(retcon_session handle, View datagram, std::int64_t now_us, retcon_packet& packet);
  Arrival receive(const retcon_address& from, View packet, std::int64_t now_us,
                  std::int64_t unix_s);

  static Arrival verdict(retcon_gate_verdict verdict) {
    return {.verdict = verdict, .machine = RETCON_NO_MACHINE};
  }

 private:
  using Entry = SeatTable::Entry;

  struct Origin {
    const retcon_address& address;
    std::int64_t now_us;
  };

  // Who a hello has shown itself to be from.
  struct Caller {
    Seat seat;
    const Secret& secret;
    const Introduction& introduction;
    std::uint64_t user = 0;
    std::optional<std::int64_t> issued_unix_s = {};  // if it has a token
    std::int64_t expires_unix_s = 0;
  };

  static Arrival verdict(retcon_gate_verdict verdict, const Entry& entry);
  [[nodiscard]] Arrival with_reply(Arrival arrival) const;
  // Calls `take` with the entry locked, if there is one.
  template <class Take>
  Arrival with_entry(Slot slot, Take take) {
    Entry* entry = seats_.at(slot);
    if (entry == nullptr) return verdict(RETCON_GATE_FORGED);
    const std::scoped_lock lock(entry->mutex);
    return take(*entry);
  }

  Arrival take_sealed(Entry& entry, const Header& header, View sealed, const Origin& origin);
  Arrival take_probe(Entry& entry, const Probe& probe, const Origin& origin);
  [[nodiscard]] PathProof path_proof(const Entry& entry, const Origin& origin) const;

  bool hello_is_due(Session& session, std::int64_t now_us);
  void write_hello(Entry& entry, std::int64_t now_us, retcon_packet& packet) const;
  Arrival take_hello(const KeyHello& hello, const Origin& origin);
  Arrival take_hello(const TokenHello& hello, const Origin& origin, std::int64_t unix_s);
  Arrival answer(const Caller& caller, const Origin& origin);
  std::optional<Arrival> answer_from_session(const Caller& caller, const Origin& origin);
  Arrival challenge(const Caller& caller, const Origin& origin);
  Arrival welcome(const Caller& caller, const Origin& origin);
  Arrival take_challenge(Entry& entry, const Challenge& challenge, const Origin& origin);
  Arrival take_welcome(Entry& entry, const Welcome& welcome, std::int64_t now_us);
  void open(Entry& entry, Cipher& cipher, Slot remote_slot, std::int64_t now_us) const;
  [[nodiscard]] Cookie cookie_for(const Caller& caller, const retcon_address& address,
                                  std::int64_t stamp_us) const;

  retcon_machine machine_;
  Entropy entropy_;
  std::optional<Secret> shared_key_;
  std::optional<Secret> ticket_key_;
  Secret cookie_key_;
  std::int64_t last_stamp_us_ = long_ago_us;
  std::optional<KeyPair> unused_keys_;
  SeatTable seats_;
  retcon_packet reply_{};
  Bytes<RETCON_MAX_DATAGRAM_BYTES> plain_{};
};

}  // namespace retcon::secure
