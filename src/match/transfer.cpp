#include "match/transfer.hpp"

#include <utility>

namespace retcon::core {
namespace {

// A caller that is silent for this long gives way to the next.
constexpr Micros caller_patience_us = second;
constexpr std::uint64_t max_handover_bytes =
    256 + RETCON_MAX_PLAYERS * (32 + 2 * sizeof(InputValue));

}  // namespace

Transfer::Transfer(const Schema& schema, const Catalogue& catalogue, const Seating& seating,
                   const InputTable& inputs, History& history, std::size_t opaque_capacity,
                   Memory& memory)
    : schema_(schema),
      seating_(seating),
      inputs_(inputs),
      history_(history),
      opaque_capacity_(opaque_capacity),
      image_(catalogue, memory),
      raw_(memory.take<std::uint8_t>(max_handover_bytes +
                                     max_key_frame_bytes(catalogue, opaque_capacity))),
      sender_(raw_.size(), memory),
      receiver_(raw_.size(), memory) {}

void Transfer::hear(Machine from, const Errand& errand, Tick head, Micros now_us) {
  if (!errand.is_piece) return hear_call(from, errand, head, now_us);
  if (from != donor_ || errand.attempt != attempt_) return;
  owes_call_ = true;
  if (!receiver_.hear(errand)) return;
  progress_us_ = now_us;
  is_open_ = false;
}

void Transfer::hear_call(Machine from, const Errand& call, Tick head, Micros now_us) {
  if (from != caller_ || call.attempt != callers_attempt_) {
    if (call.has_all || call.piece > 0 || call.held != 0) return;
    if (from != caller_ && is_called(now_us)) return;
    caller_ = from;
    callers_attempt_ = call.attempt;
    // An earlier state may have been made without its opaque save.
    wanted_from_ = std::max<Tick>(head + 1, 2);
    captured_ = never;
  }
  called_us_ = call.has_all ? -never : now_us;
  if (captured_ != never) sender_.hear(call);
}

bool Transfer::is_called(Micros now_us) const {
  return caller_ != RETCON_NO_MACHINE && now_us - called_us_ < caller_patience_us;
}

bool Transfer::write(Machine to, Tick settled, Micros now_us, Errand& errand) {
  const auto reaches = [=](Machine other) { return to == other || to == RETCON_SERVER; };
  const bool calls = is_calling() && reaches(donor_);
  const bool gives = is_called(now_us) && reaches(caller_) && captured_ <= settled;
  calls_next_ = !calls_next_;
  if (gives && !(calls && calls_next_) && sender_.write(errand)) {
    errand.other = caller_;
    errand.attempt = callers_attempt_;
    return true;
  }
  if (!calls) return false;
  owes_call_ = false;
  receiver_.write(errand);
  errand.other = donor_;
  errand.attempt = attempt_;
  return true;
}

template <class Stream>
void Transfer::describe(Stream& stream, Handover& handover) const {
  std::uint64_t gone = handover.standing.gone.bits();
  stream.number(handover.tick, gone);
  stream.raw(handover.chain, handover.hash);
  stream.require(handover.tick >= 2 && handover.tick <= RETCON_MAX_TICK);
  handover.standing.gone = IdSet(gone) & seating_.all_machines();
  for (const int machine : seating_.all_machines()) {
    stream.number(handover.standing.stints[machine]);
    stream.require(handover.standing.stints[machine] >= 0 &&
                   handover.standing.stints[machine] <= INT32_MAX);
  }
  for (const int player : seating_.all_players()) {
    Handover::Track& track = handover.tracks[player];
    stream.number(track.ended, track.present_end, track.frontier);
    stream.require(track.present_end >= 0 && track.present_end <= track.frontier &&
                   track.frontier <= handover.tick);
    for (InputValue& input : track.last_inputs) {
      stream.bytes(input.data(), inputs_.layout().stride_bytes());
      InputValue declared{};
      for (const Lane& lane : inputs_.layout().lanes())
        lane.toggle(declared.data(), lane.get(input.data()));
      input = declared;
      stream.require(inputs_.admits(input.data()));
    }
  }
}

void Transfer::capture(const HashLog& hashes, const Standing& standing, bool is_live) {
  const Tick tick = hashes.size();
  Handover handover{tick, hashes.chain(tick), hashes.last_hash(), standing};
  for (const int player : seating_.all_players()) {
    const InputTrack& track = inputs_.track(player);
    if (track.ended() ? track.frontier() > tick : track.last_return() + 2 > tick) return;
    Handover::Track& described = handover.tracks[player];
    if (track.ended()) described = {true, track.present_end(), track.frontier()};
    for (int i = 0; !track.ended() && i < 2; ++i)
      std::copy_n(track.at(tick - 2 + i), inputs_.layout().words(),
                  described.last_inputs[i].begin());
  }
  is_open_ = false;
  ByteWriter writer(raw_);
  describe(writer, handover);
  image_.clear();
  image_.take(schema_, history_, tick, is_live, false);
  if (!write_key_frame(writer, image_, history_, tick, is_live, opaque_capacity_)) return;
  sender_.pack(writer.written());
  captured_ = tick;
  wanted_from_ = never;
}

void Transfer::call(Machine donor, std::uint32_t attempt, Micros now_us) {
  donor_ = donor;
  attempt_ = attempt & low_bits(16);
  progress_us_ = now_us;
  is_loaded_ = is_open_ = false;
  receiver_.clear();
}

const Transfer::Handover* Transfer::open() {
  if (!std::exchange(is_open_, true)) {
    opened_ = receiver_.unpack(raw_);
    describe(opened_, handover_);
  }
  return opened_.ok() ? &handover_ : nullptr;
}

const retcon_save* Transfer::load() {
  is_loaded_ = true;
  is_open_ = false;
  image_.clear();
  image_.apply(opened_);
  return read_key_frame(opened_, image_, schema_, history_, handover_.tick, opaque_capacity_);
}

}  // namespace retcon::core
