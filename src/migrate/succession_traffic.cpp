// Which of a machine's matches a datagram is for, and the letters that are for neither.
#include <utility>

#include "match/server.hpp"
#include "migrate/succession.hpp"

namespace retcon::core {
namespace {

constexpr retcon_arrival dropped_arrival{RETCON_NO_MACHINE, false, false};
constexpr Micros ballot_interval_us = 50 * millisecond;
constexpr Micros bequest_interval_us = 100 * millisecond;
constexpr int pieces_per_burst = 16;
constexpr Micros query_interval_us = 500 * millisecond;
// Addresses are sent a few times when they change, and after that seldom.
constexpr int address_repeats = 6;
constexpr Micros address_interval_us = 200 * millisecond;
constexpr Micros address_rest_us = 5 * second;

}  // namespace

retcon_arrival Succession::receive(Machine from, std::span<const std::uint8_t> datagram,
                                   Micros host_us) {
  if (busy_ || member_.busy_) return dropped_arrival;
  if (!std::exchange(clock_started_, true)) clock_.start(host_us);
  clock_.advance(host_us_ = host_us);
  Match& target = hosts() ? *standby_ : member_;
  const std::int64_t repeated = target.board_.counts().repeated_packets;
  retcon_arrival arrival = dropped_arrival;
  if (!datagram.empty() && datagram[0] == Envelope::mark) {
    const std::optional letter = receive_letter(from, datagram);
    if (!letter) return dropped_arrival;
    arrival = *letter;
  } else if (self_ == RETCON_SERVER || (hosts() && from != self_)) {
    arrival = target.receive(from, datagram, host_us);
  } else if (!hosts() && (from == reign_.host || from == RETCON_NO_MACHINE)) {
    arrival = member_.receive(from == reign_.host ? RETCON_SERVER : from, datagram, host_us);
    if (arrival.machine == RETCON_SERVER) arrival.machine = reign_.host;
  }
  if (arrival.machine != RETCON_NO_MACHINE) {
    ++counts_.received_packets;
    counts_.received_bytes += std::ssize(datagram);
  } else {
    const bool is_repeat = target.board_.counts().repeated_packets != repeated;
    ++(is_repeat ? counts_.repeated_packets : counts_.invalid_packets);
  }
  return arrival;
}

// Empty for one that is sound, but no business of this machine's.
std::optional<retcon_arrival> Succession::receive_letter(Machine from,
                                                         std::span<const std::uint8_t> datagram) {
  if (datagram.size() > RETCON_MAX_DATAGRAM_BYTES) return dropped_arrival;
  std::ranges::copy(datagram, in_.begin());
  BitReader reader(in_, static_cast<int>(datagram.size()));
  Envelope envelope;
  describe_envelope(reader, envelope);
  // A newcomer may have been given the heir's address as the server's.
  const bool may_be_sender = from == envelope.from || from == RETCON_NO_MACHINE ||
                             (from == RETCON_SERVER && is_newcomer());
  if (!reader.ok() || !may_be_sender || envelope.from >= config().clients() ||
      envelope.from == self_)
    return dropped_arrival;

  if (envelope.kind == Envelope::Kind::query) {
    if (envelope.from < 0 || datagram.size() < Envelope::query_bytes) return dropped_arrival;
    if (!is_in_office() || (envelope.to != self_ && envelope.to != RETCON_SERVER)) return {};
    asker_ = envelope.from;
    asker_password_ = envelope.password;
    return retcon_arrival{asker_, false, !standby_->channel_to(asker_)->open()};
  }
  const std::uint64_t password = is_newcomer() ? member_.board_.nonce() : password_;
  if (password == 0 || envelope.password != password || envelope.to != self_ ||
      !read_letter(envelope, reader))
    return dropped_arrival;
  return retcon_arrival{envelope.from, true, false};
}

bool Succession::read_letter(const Envelope& envelope, BitReader& reader) {
  if (envelope.kind == Envelope::Kind::addresses)
    return envelope.from == reign_.host && directory_.read(reader);
  if (envelope.from == RETCON_SERVER) return false;
  if (envelope.kind == Envelope::Kind::bequest) return read_bequest(envelope.from, reader);

  Ballot ballot;
  describe_ballot(reader, ballot, config().machines, config().served ? 0 : config().players);
  const retcon_options first = charter_.options_for(self_);
  const Tick ticks = ballot.reign.tick - first.start_tick;
  const bool is_in_match_time = ticks >= 0 && ballot.reign.tick <= RETCON_MAX_TICK &&
                                (!config().served || first.ticks == 0 || ticks < first.ticks);
  if (!reader.at_end() || (ballot.reign.host != RETCON_SERVER && !is_in_match_time)) return false;
  if (is_newcomer()) {
    if (ballot.reign.host != envelope.from || ballot.match == 0) return false;
    password_ = ballot.match;
    follow(ballot.reign);
  } else if (is_in_match() || is_in_office()) {
    hear_ballot(envelope.from, ballot);
  }
  return true;
}

bool Succession::read_bequest(Machine from, BitReader& reader) {
  const auto lineage = static_cast<std::int64_t>(reader.read_number());
  const auto tick = static_cast<retcon_tick>(reader.read_number());
  const auto piece = static_cast<std::int64_t>(reader.read_number());
  if (!hosts() || !config().served || lineage != reign_.lineage() || !reign_.members.has(from))
    return false;
  const bool is_wanted =
      standby_->phase() == RETCON_PHASE_CONNECTING && !received_[from].has(piece);
  if (is_wanted && !estate_->merge(reader, static_cast<Server*>(standby_)->heritage(), from,
                                   reign_.tick - tick <= config().tick_rate))
    return false;
  received_[from].add(piece);
  owed_ballots_.add(from);
  return true;
}

void Succession::set_address(Machine machine, const retcon_address& address) {
  if (!directory_.set(machine, address) || reign_.host != self_) return;
  address_repeats_ = 0;
  letters_us_ = std::min(letters_us_, now_us());
}

void Succession::plan_letters() {
  if (is_newcomer()) letters_us_ = std::min(letters_us_, now_us() + query_interval_us);
  if (reign_.host == self_) letters_us_ = std::min(letters_us_, now_us() + address_rest_us);
  if (now_us() < letters_us_) return;
  letters_us_ = never;
  if (is_newcomer()) {
    owed_queries_ = IdSet::below(config().machines + 1) - IdSet::of(self_ - RETCON_SERVER);
  } else if (stage_ == Stage::electing) {
    owed_ballots_ |= IdSet::below(config().machines) - IdSet::of(self_);
    letters_us_ = now_us() + ballot_interval_us;
  } else if (stage_ == Stage::moving && !hosts()) {
    next_piece_ = given_.next;
    owed_pieces_ = pieces_per_burst;
    letters_us_ = now_us() + bequest_interval_us;
  } else if (reign_.host == self_ && !directory_.empty()) {
    for (const Channel& channel : linked_with(0).board_.channels()) {
      if (channel.open() && channel.machine != self_) owed_addresses_.add(channel.machine);
    }
    // Counted from when there is someone new to hear them.
    if (!(owed_addresses_ - std::exchange(addressed_, owed_addresses_)).empty())
      address_repeats_ = 0;
    if (++address_repeats_ < address_repeats) letters_us_ = now_us() + address_interval_us;
  }
}

template <class Body>
const retcon_datagram* Succession::post(Envelope envelope, Body body) {
  BitWriter writer(out_, Link::max_body_bytes);
  describe_envelope(writer, envelope);
  body(writer);
  datagram_ = {envelope.to, out_.data(), static_cast<std::size_t>(writer.finish(out_))};
  return &datagram_;
}

const retcon_datagram* Succession::next_letter() {
  using Kind = Envelope::Kind;
  const auto take_lowest = [](IdSet& machines) {
    const int machine = machines.lowest();
    machines.remove(machine);
    return machine;
  };
  const auto post_ballot = [this](Machine to, std::uint64_t password) {
    return post({Kind::ballot, self_, to, password}, [&](BitWriter& writer) {
      Ballot ballot = ballot_for(to);
      describe_ballot(writer, ballot, config().machines, config().served ? 0 : config().players);
    });
  };
  if (!owed_ballots_.empty()) return post_ballot(take_lowest(owed_ballots_), password_);
  if (asker_ != RETCON_NO_MACHINE)
    return post_ballot(std::exchange(asker_, RETCON_NO_MACHINE), asker_password_);
  if (!owed_addresses_.empty()) {
    return post({Kind::addresses, self_, take_lowest(owed_addresses_), password_},
                [&](BitWriter& writer) { directory_.write(writer); });
  }
  if (!owed_queries_.empty()) {
    const Machine to = take_lowest(owed_queries_) + RETCON_SERVER;
    return post({Kind::query, self_, to, member_.board_.nonce()}, [](BitWriter& writer) {
      for (int byte = 0; byte < Envelope::query_bytes; ++byte) writer.write(0, 8);
    });
  }
  if (owed_pieces_ == 0 || stage_ != Stage::moving) return nullptr;
  const Replica& replica = client().replica();
  next_piece_ = std::max(next_piece_, given_.next);
  while (given_.has(next_piece_)) ++next_piece_;
  if (next_piece_ >= std::min(estate_->pieces(replica.world()), given_.next + Tally::window))
    return nullptr;
  --owed_pieces_;
  return post({Kind::bequest, self_, reign_.host, password_}, [&](BitWriter& writer) {
    for (const std::int64_t number : {reign_.lineage(), election_.own().tick, next_piece_})
      writer.number(number);
    estate_->write(writer, replica.world(), next_piece_++);
  });
}

const retcon_datagram* Succession::next_packet() {
  while (const retcon_datagram* datagram = member_.next_datagram()) {
    if (self_ == RETCON_SERVER) return datagram;
    // Its last words are for the host that it has lost, wherever that was.
    if (stage_ == Stage::moving) continue;
    if (!hosts()) return &(datagram_ = {reign_.host, datagram->data, datagram->size});
    standby_->receive(self_, {datagram->data, datagram->size}, host_us_);
  }
  if (!hosts()) return nullptr;
  if (std::exchange(owes_relay_update_, false)) standby_->update(host_us_, nullptr);
  while (const retcon_datagram* datagram = standby_->next_datagram()) {
    if (datagram->to != self_) return datagram;
    member_.receive(RETCON_SERVER, {datagram->data, datagram->size}, host_us_);
  }
  return nullptr;
}

const retcon_datagram* Succession::next_datagram() {
  if (busy_ || member_.busy_) return nullptr;
  busy_ = true;
  const retcon_datagram* datagram = next_letter();
  if (datagram == nullptr) datagram = next_packet();
  busy_ = false;
  if (datagram == nullptr) return nullptr;
  const auto size = static_cast<int>(datagram->size);
  ++counts_.sent_packets;
  counts_.sent_bytes += size;
  counts_.largest_packet_bytes = std::max(counts_.largest_packet_bytes, size);
  return datagram;
}

}  // namespace retcon::core
