// The datagrams that pass between the machines of a match outside its links, for host migration.
#pragma once

#include "match/reign.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

// How every letter starts.
struct Envelope {
  enum class Kind : std::uint8_t {
    addresses,  // from the host
    ballot,
    bequest,  // a piece of a client's world, for the heir
    query     // a newcomer asks who hosts
  };

  // No packet or greeting starts with this.
  static constexpr std::uint8_t mark = 'V';
  // A query is padded, so that its answer is no larger.
  static constexpr int query_bytes = 256;

  Kind kind = Kind::ballot;
  Machine from = 0;
  Machine to = 0;
  // The nonce of the match's first host. A query and its answer have one of the newcomer's.
  std::uint64_t password = 0;
};

// Which numbered pieces have arrived: all before `next`, and those in `beyond`, counted from it.
struct Tally {
  static constexpr int window = 64;

  [[nodiscard]] bool has(std::int64_t piece) const {
    return piece < next || (piece - next < window && (beyond >> (piece - next) & 1) != 0);
  }
  void add(std::int64_t piece) {
    if (piece >= next && piece - next < window) beyond |= std::uint64_t{1} << (piece - next);
    for (; (beyond & 1) != 0; beyond >>= 1) ++next;
  }

  std::int64_t next = 0;
  std::uint64_t beyond = 0;
};

// Where its sender stands. One that has lost its host repeats it, and the others answer.
struct Ballot {
  enum class Stance : std::uint8_t { content, doubting, orphaned };

  std::uint64_t match = 0;  // the password, for a newcomer
  Reign reign;
  Stance stance = Stance::content;
  Candidacy candidacy;
  Tally bequeathed;  // by the receiver
};

template <class Stream>
void describe_envelope(Stream& stream, Envelope& envelope) {
  std::uint8_t mark = Envelope::mark;
  stream.field(mark, 8);
  stream.field(envelope.kind, 2);
  for (Machine* machine : {&envelope.from, &envelope.to}) {
    int code = *machine - RETCON_SERVER;
    stream.field(code, 6);
    *machine = code + RETCON_SERVER;
  }
  stream.word(envelope.password);
}

// `players` is 0 in server mode, where a reign has no ends.
template <class Stream>
void describe_ballot(Stream& stream, Ballot& ballot, int machines, int players) {
  Reign& reign = ballot.reign;
  stream.word(ballot.match);
  stream.number(reign.parent);
  int host = reign.host - RETCON_SERVER;
  stream.field(host, 6);
  reign.host = host + RETCON_SERVER;
  stream.number(reign.tick);
  stream.field(reign.members, machines);
  for (int player = 0; player < players; ++player) {
    bool stays = reign.ends[player] == never;
    stream.flag(stays);
    if (!stays) stream.number(reign.ends[player]);
    if (stays) reign.ends[player] = never;
  }
  stream.field(ballot.stance, 2);
  stream.flag(ballot.candidacy.stands);
  stream.number(ballot.candidacy.tick);
  stream.number(ballot.candidacy.merit);
  stream.field(ballot.candidacy.present, machines);
  stream.field(ballot.candidacy.dropped, machines);
  stream.number(ballot.bequeathed.next);
  stream.word(ballot.bequeathed.beyond);
  stream.require(reign.host < machines && ballot.stance <= Ballot::Stance::orphaned);
}

}  // namespace retcon::core
