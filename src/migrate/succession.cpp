// From one host to the next. docs/architecture.md has the reasons.
#include "migrate/succession.hpp"

#include <cinttypes>
#include <new>

#include "match/relay.hpp"
#include "match/server.hpp"
#include "match/stepper.hpp"

namespace retcon::core {
namespace {

// Twenty ballots, on top of the round trips.
constexpr Micros least_patience_us = second;

template <class T, class... Arguments>
T* place_new(Memory& memory, const Arguments&... arguments) {
  void* place = memory.take_bytes(sizeof(T));
  return place != nullptr ? new (place) T(arguments..., memory) : nullptr;
}

}  // namespace

Succession::Succession(Match& member, const retcon_game& game, const retcon_options& options,
                       Memory& memory)
    : member_(member),
      self_(options.machine),
      charter_(game, options, memory),
      kept_events_(0, options.players, memory),
      clock_(config().tick_us),
      memory_(options.allocator),
      directory_(config().machines),
      received_(memory.take<Tally>(config().machines)) {
  if (!config().is_client()) return;
  belongings_ = place_new<Client::Belongings>(memory, client());
  estate_ = place_new<Estate>(memory, member.schema_, member.seats_);
}

bool Succession::attach(Match& member, const retcon_game& game, const retcon_options& options,
                        Memory& memory) {
  void* place = memory.take_bytes(sizeof(Succession));
  auto* made = place != nullptr ? new (place) Succession(member, game, options, memory) : nullptr;
  bool is_whole = !memory.failed();
  if (is_whole && options.machine >= 0 && options.machine < member.config_.machines) {
    Memory spare(options.allocator);
    made->standby_ = Match::reserve(game, made->charter_.options_for(RETCON_SERVER), spare);
    is_whole = made->standby_ != nullptr;
    memory.count_too(spare);
  }
  if (!is_whole) {
    memory.release_all();
    return false;
  }
  made->memory_ = memory;
  member.succession_ = made;
  return true;
}

void Succession::destroy() {
  if (standby_ != nullptr) standby_->destroy();
  Memory memory = memory_;
  memory.release_all();
}

bool Succession::is_in_match() const {
  return self_ != RETCON_SERVER && password_ != 0 && phase() == RETCON_PHASE_RUNNING &&
         !member_.is_leaving() && !member_.is_joining();
}

bool Succession::is_newcomer() const {
  return self_ != RETCON_SERVER && password_ == 0 && member_.phase() == RETCON_PHASE_CONNECTING;
}

void Succession::supervise() {
  if (self_ == RETCON_SERVER) {
    password_ = member_.board_.nonce();
  } else if (reign_.host == RETCON_SERVER && host_channel().open()) {
    password_ = host_channel().handshake.their_nonce();
  }
  if (password_ == 0 || self_ == RETCON_SERVER) return;
  if (member_.phase() > RETCON_PHASE_RUNNING || member_.is_leaving()) {
    stage_ = Stage::following;
  } else if (stage_ == Stage::following) {
    supervise_following();
  } else if (stage_ == Stage::electing) {
    supervise_electing();
  } else {
    // The heir waits for twice this, and this machine has yet to connect.
    const bool is_late = now_us() - stage_us_ > config().handover_us() / 2;
    if (is_late || given_.next >= estate_->pieces(client().replica().world())) join_server();
  }
}

void Succession::supervise_following() {
  const bool never_came = reign_.host != RETCON_SERVER && !host_channel().handshake.connected() &&
                          now_us() - stage_us_ > config().handover_us();
  if (never_came) member_.lose_host(Message("%s did not take over", name_of(reign_.host).c_str()));
  if (owes_resumed_ && member_.phase() == RETCON_PHASE_RUNNING && host_channel().open() &&
      host_channel().handshake.complete() &&
      (!hosts() || standby_->phase() == RETCON_PHASE_RUNNING)) {
    owes_resumed_ = false;
    member_.events_.raise(
        {.kind = RETCON_EVENT_RESUMED, .tick = member_.head().tick, .machine = reign_.host},
        Message("play goes on under the new host"));
  }
  if (!member_.awaits_host()) return;
  Candidacy own = member_.candidacy();
  own.stands = own.stands && !hosts();
  const Link& link = host_channel().link;
  // The way to another client may be as long as both of theirs to the host.
  election_ =
      Election(self_, own, now_us(), least_patience_us + 2 * link.rtt_us(), config().handover_us());
  stage_ = Stage::electing;
  missed_ = {};
  letters_us_ = now_us();
}

void Succession::supervise_electing() {
  const Election::Verdict verdict = election_.count(now_us());
  if (verdict == Election::Verdict::open) return;
  const bool is_alone = (election_.members() - IdSet::of(self_)).empty();
  if (is_alone && missed_.host != RETCON_SERVER) return follow(missed_);
  verdict == Election::Verdict::won ? take_office() : give_up(election_.cause());
}

void Succession::take_office() {
  Reign reign{reign_.lineage(), self_, election_.own().tick, election_.members()};
  if (config().served) {
    retcon_options options = charter_.options_for(RETCON_SERVER, reign.tick);
    options.connect_timeout_ms = 0;
    standby_->rebuild(charter_.game(), options);
    client().pack(*belongings_);
    static_cast<Server*>(standby_)->take_over(belongings_->world, belongings_->present,
                                              reign.members);
    std::ranges::fill(received_, Tally());
  } else {
    static_cast<Stepper&>(member_).draft(reign);
    standby_->rebuild(charter_.game(), charter_.options_for(RETCON_SERVER));
    static_cast<Relay*>(standby_)->take_over(member_.inputs_, reign);
  }
  standby_->board_.set_lineage(reign.lineage());
  follow(reign);
  owed_ballots_ = reign.members - IdSet::of(self_);
}

void Succession::follow(const Reign& reign) {
  const bool is_new = member_.phase() == RETCON_PHASE_CONNECTING && !member_.is_resumed_;
  const bool is_next = reign.parent == reign_.lineage();
  if (!config().served && !is_new && !(is_next && static_cast<Stepper&>(member_).can_follow(reign)))
    return give_up("the match has gone on without this machine");
  reign_ = reign;
  stage_us_ = letters_us_ = now_us();
  address_repeats_ = 0;
  owes_resumed_ = !is_new;
  member_.host_ = reign.host;
  member_.events_.raise(
      {.kind = RETCON_EVENT_HOST_CHANGED,
       .tick = reign.tick - config().start_tick,
       .machine = reign.host},
      Message("%s is the host from tick %" PRId64, name_of(reign.host).c_str(), reign.tick));
  if (config().served) {
    stage_ = Stage::moving;
    given_ = {is_next && reign.members.has(self_) && !hosts() && !is_new ? 0 : never};
    return;
  }
  member_.board_.start_over(hash_value(now_us(), member_.board_.nonce()) | 1);
  if (!is_new) static_cast<Stepper&>(member_).follow(reign);
  link_to_host();
}

// All that a client keeps is of its link with one server, so it starts afresh with the next.
void Succession::join_server() {
  client().pack(*belongings_);
  earlier_ = stats();
  while (const retcon_event* event = member_.next_event()) kept_events_.pass_on(*event);
  retcon_options options = charter_.options_for(self_, reign_.tick);
  if (belongings_->has_started) options.connect_timeout_ms = 0;
  member_.rebuild(charter_.game(), options);
  member_.succession_ = this;
  client().unpack(*belongings_);
  while (const retcon_event* event = kept_events_.take()) member_.events_.pass_on(*event);
  link_to_host();
}

void Succession::link_to_host() {
  stage_ = Stage::following;
  stage_us_ = now_us();
  member_.host_ = reign_.host;
  member_.host_is_ = Match::HostIs::there;
  member_.board_.set_lineage(reign_.lineage());
  member_.supervise_soon();
}

void Succession::give_up(const char* cause) {
  stage_ = Stage::following;
  member_.host_is_ = Match::HostIs::gone_for_good;
  member_.end_without_host(Message("this machine has lost the host, and %s", cause));
  member_.supervise_soon();
}

void Succession::hear_ballot(Machine from, const Ballot& ballot) {
  const bool is_orphan = ballot.stance == Ballot::Stance::orphaned;
  const bool is_same_reign = ballot.reign.lineage() == reign_.lineage();
  if (stage_ != Stage::electing) {
    if (is_orphan) owed_ballots_.add(from);
    if (is_orphan && is_same_reign && stage_ == Stage::following && !hosts() &&
        host_channel().open() &&
        host_channel().silence_us(member_.now_us()) > config().timeout_us / 2)
      member_.lose_host(Message("the host has fallen silent, here and elsewhere"));
    if (stage_ == Stage::moving && is_same_reign && from == reign_.host &&
        ballot.bequeathed.next >= given_.next)
      given_ = ballot.bequeathed;
  } else if (is_same_reign) {
    if (from < config().machines) {
      election_.hear(from, ballot, now_us());
    } else {
      // A spectator is sent no ballot unasked, and would give up on a long election.
      owed_ballots_.add(from);
    }
  } else if (is_orphan && ballot.reign.lineage() == reign_.parent) {
    owed_ballots_.add(from);
  } else if (ballot.reign.host != self_ && ballot.reign.host != RETCON_SERVER) {
    hear_of(ballot.reign);
  }
}

// A machine that was once cut off may have been hosting a match of its own ever since. It is
// behind this one, whereas a match that went on while this one slept is not.
void Succession::hear_of(const Reign& reign) {
  const bool is_next = reign.parent == reign_.lineage();
  const bool is_behind = reign.tick < election_.own().tick - config().tick_rate / 2;
  if (is_next && reign.members.has(self_)) return follow(reign);
  if (is_behind || election_.own().dropped.has(reign.host)) return;
  // No reign lists its spectators.
  if (is_next && standby_ == nullptr) return follow(reign);
  if (reign.tick >= missed_.tick) missed_ = reign;
}

Ballot Succession::ballot_for(Machine to) const {
  Ballot ballot{password_, reign_};
  const Micros clear_us = std::min(500 * millisecond, config().timeout_us / 4);
  const bool hears_host = hosts() || (stage_ == Stage::following && host_channel().open() &&
                                      host_channel().silence_us(member_.now_us()) < clear_us);
  ballot.stance = stage_ == Stage::electing ? Ballot::Stance::orphaned
                  : hears_host              ? Ballot::Stance::content
                                            : Ballot::Stance::doubting;
  if (stage_ == Stage::electing) ballot.candidacy = election_.own();
  if (hosts() && to < std::ssize(received_)) ballot.bequeathed = received_[to];
  return ballot;
}

}  // namespace retcon::core
