#pragma once

#include "match/client.hpp"
#include "migrate/charter.hpp"
#include "migrate/directory.hpp"
#include "migrate/election.hpp"
#include "migrate/estate.hpp"

namespace retcon::core {

// Keeps a machine in its match when the host goes.
//
// The game's match, the member, never changes its role. The heir runs a server or a relay beside
// it, and is its own client. So to every member the host is still RETCON_SERVER, and this class
// passes the datagrams to whichever machine that is.
class Succession {
 public:
  // Returns false if memory ran out.
  static bool attach(Match& member, const retcon_game& game, const retcon_options& options,
                     Memory& memory);
  // Leaves the member.
  void destroy();
  Succession(const Succession&) = delete;

  // ---- In place of the member's: succession_calls.cpp ----
  retcon_status update(Micros host_us, retcon_error* error);
  [[nodiscard]] Micros next_update_us() const;
  void leave();
  void call_off(const char* cause);
  [[nodiscard]] retcon_phase phase() const;
  [[nodiscard]] bool active() const { return member_.active() || (hosts() && standby_->active()); }
  [[nodiscard]] retcon_stats stats() const;
  const retcon_message* next_message();
  const retcon_receipt* next_receipt();
  // The match that has the link with that machine.
  [[nodiscard]] Match& linked_with(Machine machine) const {
    return hosts() && machine != RETCON_SERVER ? *standby_ : member_;
  }

  // ---- succession_traffic.cpp ----
  [[gnu::noinline]] retcon_arrival receive(Machine from, std::span<const std::uint8_t> datagram,
                                           Micros host_us);
  [[gnu::noinline]] const retcon_datagram* next_datagram();
  void set_address(Machine machine, const retcon_address& address);
  [[nodiscard]] const Directory& directory() const { return directory_; }

 private:
  enum class Stage : std::uint8_t {
    following,
    electing,
    moving  // to a new server, which is first sent what this client knows
  };

  Succession(Match& member, const retcon_game& game, const retcon_options& options, Memory& memory);

  [[nodiscard]] Micros now_us() const { return clock_.now_us(); }
  [[nodiscard]] const Config& config() const { return member_.config_; }
  [[nodiscard]] Client& client() const { return static_cast<Client&>(member_); }
  [[nodiscard]] const Channel& host_channel() const { return member_.board_.channels()[0]; }
  [[nodiscard]] bool hosts() const { return reign_.host == self_ && self_ != RETCON_SERVER; }
  [[nodiscard]] bool is_in_office() const {
    return hosts() && standby_->phase() <= RETCON_PHASE_RUNNING && !standby_->is_leaving();
  }
  [[nodiscard]] bool is_in_match() const;
  [[nodiscard]] bool is_newcomer() const;

  // ---- The stages: succession.cpp ----
  void supervise();
  void supervise_following();
  void supervise_electing();
  void take_office();
  void follow(const Reign& reign);
  void join_server();
  void link_to_host();
  void give_up(const char* cause);
  void hear_ballot(Machine from, const Ballot& ballot);
  void hear_of(const Reign& reign);
  [[nodiscard]] Ballot ballot_for(Machine to) const;

  void pass_on_events();

  std::optional<retcon_arrival> receive_letter(Machine from,
                                               std::span<const std::uint8_t> datagram);
  bool read_letter(const Envelope& envelope, BitReader& reader);
  bool read_bequest(Machine from, BitReader& reader);
  void plan_letters();
  const retcon_datagram* next_letter();
  const retcon_datagram* next_packet();
  template <class Body>
  const retcon_datagram* post(Envelope envelope, Body body);

  Match& member_;
  const Machine self_;
  const Charter charter_;
  // These three are null in a match that cannot need them.
  Match* standby_ = nullptr;
  Client::Belongings* belongings_ = nullptr;
  Estate* estate_ = nullptr;
  EventQueue kept_events_;  // while the member is rebuilt
  AwakeClock clock_;
  Memory memory_;

  std::uint64_t password_ = 0;  // 0 until it has met a host
  Reign reign_;
  Stage stage_ = Stage::following;
  Micros stage_us_ = 0;
  Election election_;
  Reign missed_;  // one that began without this machine, to follow if nobody else is left
  bool owes_resumed_ = false;
  Directory directory_;
  Tally given_;
  std::span<Tally> received_;  // by machine

  // What is to be sent after this update.
  IdSet owed_ballots_;
  IdSet owed_addresses_;
  IdSet addressed_;     // the last time
  IdSet owed_queries_;  // counted from RETCON_SERVER
  Machine asker_ = RETCON_NO_MACHINE;
  std::uint64_t asker_password_ = 0;
  std::int64_t next_piece_ = 0;
  int owed_pieces_ = 0;
  int address_repeats_ = 0;
  Micros letters_us_ = never;  // when more are due
  bool owes_relay_update_ = false;

  Micros host_us_ = 0;
  bool clock_started_ = false;
  bool busy_ = false;
  retcon_stats earlier_{};  // of the members that have been rebuilt
  Switchboard::Counts counts_;
  retcon_datagram datagram_{};
  PacketBuffer in_{};
  PacketBuffer out_{};
};

}  // namespace retcon::core
