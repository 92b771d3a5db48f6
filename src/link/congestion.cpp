#include "link/congestion.hpp"

#include <algorithm>
#include <utility>

namespace retcon::core {
namespace {

constexpr double least_rate = 100;
constexpr double most_rate = 1e9;

// Shares of the capacity.
constexpr double deep_share = 0.55;
constexpr double trial_share = 0.65;
constexpr double shallow_share = 0.8;
constexpr double cruising_share = 0.9;

// Over the usual loss. With a rise in delay, the first calls for a cut and the second for a deep
// one; without, only the second calls for any.
constexpr double telling_loss = 0.18;
constexpr double heavy_loss = 0.35;
// In all, over some seconds.
constexpr double lasting_loss = 0.2;

constexpr Micros longest_doubt_us = 3 * second;
constexpr Micros round_us = 400 * millisecond;
constexpr Micros longest_round_us = 2500 * millisecond;
constexpr Micros least_lift_wait_us = second;
constexpr Micros trial_wait_us = 5 * second;

// Whether two shares of loss, measured on that many packets, differ by `errors` standard errors.
bool differ(double low, double high, double packets, double errors) {
  const double middle = std::clamp((low + high) / 2, 0.03, 0.5);
  return high > low &&
         (high - low) * (high - low) * packets > errors * errors * middle * (1 - middle);
}

}  // namespace

Strain Congestion::strain() const {
  if (is_narrow_) return Strain::congested;
  return state_ == State::calm ? Strain::calm : Strain::doubtful;
}

void Congestion::hear_theirs(Strain theirs, Micros now_us) {
  if ((theirs == Strain::congested) == is_theirs_narrow_) return;
  // An honest end takes that long anyway, and another must not flood the game with events.
  if (is_theirs_narrow_ && now_us - theirs_narrowed_us_ < least_lift_wait_us) return;
  is_theirs_narrow_ = !is_theirs_narrow_;
  theirs_narrowed_us_ = now_us;
}

void Congestion::hear(const Sounding& sounding, Micros now_us) {
  const double excess_us = gauge_.read(sounding, is_likely_ ? capacity_ : 0);
  if (state_ == State::calm) [[likely]] {
    watch(sounding, excess_us, now_us);
  } else if (state_ == State::doubting) {
    doubt(sounding, excess_us, now_us);
  } else if (state_ == State::draining) {
    drain(sounding, excess_us, now_us);
  } else {
    probe(sounding, excess_us, now_us);
  }
  heard_us_ = now_us;
}

void Congestion::watch(const Sounding& sounding, double excess_us, Micros now_us) {
  if (excess_us > alarming_us()) [[unlikely]] {
    enter(State::doubting);
    return stretch_.add(sounding, excess_us);
  }
  gauge_.learn_noise();
  gauge_.creep();
  stretch_.add(sounding, excess_us);
  if (stretch_.covers(4, round_us)) watch_loss(now_us);
}

// Loss with no rise in delay: a policer, or a queue that was full before it was first measured.
void Congestion::watch_loss(Micros now_us) {
  const bool is_heavy = stretch_.steady_loss() > usual_loss_ + heavy_loss * (1 - usual_loss_);
  if (!stretch_.covers(4, is_heavy ? 4 * second : second)) {
    if (!is_heavy) return;
    // A short round trip hides no queue, so there is time to see if the loss passes.
    const bool may_hide_queue = stretch_.mean_trip_us() > 150 * millisecond;
    const bool can_cut = stretch_.packets() * second > 8 * stretch_.span_us();
    // When play starts, most bytes are the latest, and many of those have only been overtaken.
    const double sure_loss = stretch_.steady_loss() - stretch_.share_within(gauge_.noise_us());
    if (!can_cut || now_us < next_trial_us_ ||
        !differ(usual_loss_, sure_loss, stretch_.steady_packets(), 4.5) ||
        !(may_hide_queue || stretch_.covers(4, 2 * second))) {
      return;
    }
    before_ = stretch_;
    return cut(may_hide_queue ? trial_share : shallow_share, may_hide_queue ? 200 * millisecond : 0,
               now_us);
  }
  // The first to be lossier than usual may be the start of something worse.
  const bool is_lossy = usual_loss_packets_ > 0 && added_loss(stretch_, 3) > 0.12;
  const bool is_first = !std::exchange(was_lossy_, is_lossy) && is_lossy;
  if (!is_heavy && !is_first) learn_loss(stretch_);
  // Greetings alone can fill a queue, so lesser loss is tried too, but only once.
  if (!has_tried_ && usual_loss_ > lasting_loss && usual_loss_packets_ > 240 &&
      stretch_.mean_trip_us() > 200 * millisecond && stretch_.loss() > lasting_loss) [[unlikely]] {
    has_tried_ = true;
    usual_loss_ = usual_loss_packets_ = 0;
    before_ = stretch_;
    return cut(trial_share, 200 * millisecond, now_us);
  }
  calm_rate_ = std::exchange(stretch_, {}).sent_per_second();
}

// A queue goes on growing until it overflows. A longer route does neither.
void Congestion::doubt(const Sounding& sounding, double excess_us, Micros now_us) {
  if (excess_us < alarming_us() / 2) {
    gauge_.learn_noise();
    return enter(State::calm);
  }
  stretch_.add(sounding, excess_us);
  if (!stretch_.covers(3, 120 * millisecond)) return;

  const double loss = added_loss(stretch_, 3.5);
  const bool grows = stretch_.soundings() >= 5 &&
                     stretch_.rise_us(3 + 15.0 / stretch_.soundings()) > alarming_us();
  const bool is_over = stretch_.covers(8, longest_doubt_us);
  // One that a burst has filled stays full, if the link is only a little too narrow.
  const bool follows_burst =
      gauge_.queue_us() > 100 * millisecond && stretch_.sent_per_second() > 2 * calm_rate_;
  const bool overflows = is_over && (follows_burst || (loss > 0.04 && stretch_.rise_us(2.5) > 0) ||
                                     (!has_tried_ && added_loss(stretch_, 2.5) > 0.04));
  if (grows || overflows || loss > telling_loss) {
    is_likely_ = loss > heavy_loss;
    before_ = stretch_;
    return cut(grows || loss > heavy_loss ? deep_share : trial_share, excess_us, now_us);
  }
  if (!is_over || (stretch_.rise_us(3) > 0 && !stretch_.covers(8, 4 * longest_doubt_us))) return;
  gauge_.rebase();
  enter(State::calm);
}

void Congestion::drain(const Sounding& sounding, double excess_us, Micros now_us) {
  if (sounding.sent_us < changed_us_) return review_cut(sounding, excess_us);
  stretch_.add(sounding, excess_us);
  if (!is_narrow_ && sounding.sent_us - changed_us_ > longest_round_us) {
    if (was_obeyed()) accept_loss(now_us);
    return lift(now_us);
  }
  if (!is_narrow_ && cut_has_helped(sounding)) confirm(now_us);
  if (is_narrow_ && now_us >= drained_us_ && gauge_.queue_us() < noticeable_us() &&
      stretch_.soundings() >= 2 && stretch_.steady_loss() < usual_loss_ + heavy_loss &&
      (added_loss(before_, 3) == 0 || stretch_.soundings() >= 4)) {
    return begin_probing(now_us);
  }
  if (!stretch_.covers(3, round_us)) return;
  if (is_narrow_) return judge_round(now_us);
  judge_trial(now_us);
}

// What was sent before the cut went into a busy link, and so still measures it.
void Congestion::review_cut(const Sounding& sounding, double excess_us) {
  before_.add(sounding, excess_us);
  if (futile_rounds_ > 0) return;
  const bool was_for_small_queue = is_narrow_ && share_ == shallow_share && lost_packets_ < 3;
  if (was_for_small_queue && gauge_.queue_us() < 0.6 * noticeable_us()) {
    // It was jitter, or this packet would have met more of it.
    enter(State::probing);
    changed_us_ = 0;
    return allow(capacity_);
  }
  if (!before_.covers(2, 120 * millisecond)) return;
  capacity_ = carried_per_second(before_);
  if (gauge_.queue_us() > 2 * alarming_us()) share_ = deep_share;
  if (share_ == deep_share) gauge_.expect_passage();
  allow(share_ * capacity_);
}

bool Congestion::cut_has_helped(const Sounding& sounding) const {
  const double fall_us = before_.mean_trip_us() - static_cast<double>(sounding.rtt_us);
  const bool is_faster = fall_us > alarming_us() + 2 * gauge_.noise_us() &&
                         stretch_.soundings() >= 2 &&
                         stretch_.mean_trip_us() < before_.mean_trip_us() - noticeable_us();
  const double packets = stretch_.packets() * before_.steady_packets() /
                         std::max(1.0, stretch_.packets() + before_.steady_packets());
  // On the slowest links a packet's own passage hides the fall, and packets are few.
  const double errors = is_likely_ && gauge_.queue_us() < alarming_us() ? 2.5 : 4;
  // A queue that grows the other way meanwhile keeps the round trip from falling.
  const bool has_drained = before_.last_queue_us() > 1.5 * alarming_us() &&
                           gauge_.queue_us() < noticeable_us() && stretch_.soundings() >= 4;
  return is_faster || has_drained ||
         differ(stretch_.loss(), before_.steady_loss(), packets, errors);
}

// A cut to less than what arrived ends a narrow link's losses at once, and then its queue.
void Congestion::judge_trial(Micros now_us) {
  const double halfway = (before_.loss() + usual_loss_) / 2;
  const bool was_lossy = added_loss(before_, 2) > 0;
  const bool still_loses = was_lossy && (stretch_.loss() - halfway) * stretch_.packets() > 1.5;
  const bool still_waits =
      !was_lossy && stretch_.covers(6, 2 * round_us) && stretch_.rise_us(1.5) >= 0;
  if (!(still_loses || still_waits) || !was_obeyed()) return;
  // It has narrowed further meanwhile.
  if (stretch_.mean_trip_us() > before_.mean_trip_us() + 2 * alarming_us() &&
      futile_rounds_++ == 0) {
    before_ = stretch_;
    return cut(deep_share, gauge_.queue_us(), now_us);
  }
  accept_loss(now_us);
  lift(now_us);
}

// The link is narrow, and its queue or its loss is still there some time after a cut.
void Congestion::judge_round(Micros now_us) {
  const bool is_lossy = added_loss(stretch_, 3) > 0;
  const double queue_us = gauge_.queue_us();
  const bool is_high = queue_us > alarming_us();
  const bool falls = stretch_.rise_us(1.5) < (is_high ? -0.15 * stretch_.span_us() : 0);
  if (!is_lossy && !stretch_.covers(4, longest_round_us) &&
      (falls || queue_us < noticeable_us() || !stretch_.covers(5, 3 * round_us / 2))) {
    return;
  }
  if (!was_obeyed()) return enter(State::draining);
  if (!is_lossy && !is_high && share_ < shallow_share) return begin_probing(now_us);
  if (futile_rounds_ == 0) ceiling_ = capacity_;
  if (++futile_rounds_ > (is_high ? 3 : 1)) {
    accept_loss(now_us);
    capacity_ = std::max(capacity_, ceiling_);
    return begin_probing(now_us);
  }
  const double former = capacity_;
  before_ = stretch_;
  cut(trial_share, queue_us, now_us);
  // Only a busy link shows what it can carry.
  if (!is_lossy && !is_high) capacity_ = former;
}

// A server cannot hold back while it closes a match, for one.
bool Congestion::was_obeyed() const {
  return stretch_.sent_per_second() <
         std::max(1.5 * rate_, shallow_share * before_.sent_per_second());
}

// Sending less has not ended it.
void Congestion::accept_loss(Micros now_us) {
  if (added_loss(before_, 2) == 0) return;
  has_tried_ = true;
  usual_loss_packets_ = 0;
  learn_loss(stretch_);
  if (stretch_.loss() > before_.loss() / 2) learn_loss(before_);
  next_trial_us_ = now_us + trial_wait_us;
}

void Congestion::begin_probing(Micros now_us) {
  // What is on its way now was sent into the emptiest link that there will be.
  gauge_.rebase();
  enter(State::probing);
  before_ = {};
  changed_us_ = held_back_us_ = now_us;
  futile_rounds_ = 0;
  lost_packets_ = 0;
  // One low estimate is more likely chance than a link that has narrowed a little.
  ceiling_ =
      capacity_ > 0.7 * ceiling_ ? std::max(capacity_, (3 * ceiling_ + capacity_) / 4) : capacity_;
  allow(cruising_share * capacity_);
}

void Congestion::probe(const Sounding& sounding, double excess_us, Micros now_us) {
  gauge_.learn_noise();
  if (sounding.sent_us < changed_us_) return;
  stretch_.add(sounding, excess_us);
  before_.add(sounding, excess_us);
  const double queue_us = gauge_.queue_us();
  if (tally_losses(sounding) || (queue_us > noticeable_us() && before_.soundings() >= 3)) {
    const bool is_sudden = excess_us > 2 * alarming_us();
    cut(is_sudden ? deep_share : shallow_share, queue_us, now_us);
    if (!is_sudden) return;
    // What went before is of a wider link.
    before_ = {};
    return before_.add(sounding, excess_us);
  }
  if (stretch_.covers(4, round_us)) {
    // Nearer the capacity, losses may be its own doing.
    if (rate_ < capacity_) learn_loss(stretch_);
    before_ = std::exchange(stretch_, {});
    stretch_.add(sounding, excess_us);
  }
  if (now_us - held_back_us_ > lift_wait_us_) return lift(now_us);
  if (now_us - held_back_us_ < round_us) grow(sounding, now_us);
}

// Returns true once losses have run well ahead of the usual, however slowly. A policer gives no
// other sign.
bool Congestion::tally_losses(const Sounding& sounding) {
  const double loss = static_cast<double>(sounding.lost_bytes) /
                      static_cast<double>(std::max<std::int64_t>(sounding.bytes, 1));
  const double added = (loss - usual_loss_ - 0.12) * static_cast<double>(sounding.packets);
  lost_packets_ = std::max(0.0, lost_packets_ + added);
  return lost_packets_ > 5 + 15 * usual_loss_ + before_.packets() / 16 && before_.soundings() >= 3;
}

// Past the capacity a queue grows unseen until it is reported, so the longer that takes, the slower
// the rate may rise. Well past it, the link has widened.
void Congestion::grow(const Sounding& sounding, Micros now_us) {
  const double lag_seconds =
      (static_cast<double>(now_us - sounding.sent_us + sounding.span_us) + 6 * gauge_.noise_us()) /
      second;
  // Both are shares of the rate, per second.
  const double gentle = std::clamp(0.011 / (lag_seconds * lag_seconds), 0.045, 0.18);
  has_widened_ = has_widened_ || rate_ > 1.25 * ceiling_ ||
                 (rate_ > ceiling_ && gauge_.has_quickened(1.8 * noticeable_us()));
  const double bold = has_widened_ ? 0.7 : 3 * std::max(0.0, rate_ / ceiling_ - 1.1);
  const double seconds = static_cast<double>(std::min(now_us - heard_us_, round_us)) / second;
  allow(rate_ * (1 + (gentle + bold) * seconds));
}

void Congestion::cut(double share, double queue_us, Micros now_us) {
  enter(State::draining);
  capacity_ = carried_per_second(before_);
  has_widened_ = false;
  share_ = share;
  changed_us_ = now_us;
  drained_us_ = now_us + static_cast<Micros>(std::min(queue_us / (1 - share), 1.0 * second));
  allow(share * capacity_);
}

void Congestion::confirm(Micros now_us) {
  is_narrow_ = is_likely_ = true;
  // A game whose needs come and go is not told of each lull.
  const bool is_relapse = now_us - lifted_us_ < 10 * second;
  lift_wait_us_ =
      is_relapse ? std::min(3 * lift_wait_us_, 20 * least_lift_wait_us) : least_lift_wait_us;
}

void Congestion::lift(Micros now_us) {
  if (is_narrow_) lifted_us_ = now_us;
  is_narrow_ = is_likely_ = false;
  allowed_bytes_per_second_ = futile_rounds_ = 0;
  ceiling_ = 0;
  gauge_.rebase_as_wide();
  enter(State::calm);
}

void Congestion::enter(State state) {
  state_ = state;
  stretch_ = {};
}

void Congestion::allow(double bytes_per_second) {
  rate_ = std::clamp(bytes_per_second, least_rate, most_rate);
  allowed_bytes_per_second_ = static_cast<int>(rate_);
}

void Congestion::learn_loss(const Stretch& stretch) {
  constexpr double memory_packets = 400;
  // An outage is left out, but otherwise the worst gap is as true as the rest.
  const double loss =
      stretch.loss() > stretch.steady_loss() + 0.2 ? stretch.steady_loss() : stretch.loss();
  const double packets = std::clamp(stretch.packets(), 1.0, memory_packets / 4);
  if (differ(loss, usual_loss_, packets, 3)) usual_loss_packets_ /= 4;
  usual_loss_packets_ = std::min(usual_loss_packets_ + packets, memory_packets);
  usual_loss_ += (loss - usual_loss_) * packets / usual_loss_packets_;
}

double Congestion::added_loss(const Stretch& stretch, double errors) const {
  // Packets that were overtaken at the end look lost.
  const double overtaken = gauge_.noise_us() / std::max(stretch.span_us(), 1.0);
  const double loss = stretch.steady_loss();
  return differ(usual_loss_, loss - overtaken, stretch.steady_packets(), errors)
             ? loss - usual_loss_
             : 0;
}

// Chance losses do not count against a link: sending less would not bring them back.
double Congestion::carried_per_second(const Stretch& stretch) const {
  const double kept =
      added_loss(stretch, 2) > 0 ? (1 - stretch.loss()) / std::max(1 - usual_loss_, 0.1) : 1;
  return std::clamp(stretch.passed_per_second() * std::min(kept, 1.0), least_rate, most_rate);
}

}  // namespace retcon::core
