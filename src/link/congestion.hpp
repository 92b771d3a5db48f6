#pragma once

#include "base/types.hpp"
#include "link/queue_gauge.hpp"
#include "link/stretch.hpp"

namespace retcon::core {

// Estimates what one direction of a link carries, and says how much may be sent over it.
// Bytes count the IP and UDP headers.
//
// Delay alone may be a new route and loss alone a bad radio, so each cut is an experiment: one that
// changes neither is taken back, and what was seen becomes the usual.
class Congestion {
 public:
  // 0 unless this end must hold back.
  [[nodiscard]] int allowed_bytes_per_second() const { return allowed_bytes_per_second_; }
  [[nodiscard]] bool limits() const { return allowed_bytes_per_second_ > 0; }
  // In either direction. A cut that is only being tried does not count.
  [[nodiscard]] bool congested() const { return is_narrow_ || is_theirs_narrow_; }
  [[nodiscard]] Micros queue_delay_us() const { return static_cast<Micros>(gauge_.queue_us()); }
  // The sender had more than it was allowed to send.
  void note_held_back(Micros now_us) { held_back_us_ = now_us; }

  [[nodiscard]] Strain strain() const;
  void hear_theirs(Strain theirs, Micros now_us);
  void hear(const Sounding& sounding, Micros now_us);

 private:
  enum class State : std::uint8_t {
    calm,
    doubting,  // the delay is up, and the cause is not yet known
    draining,  // it sends well below the capacity
    probing    // it sends more and more, until a queue shows or all fits
  };

  void watch(const Sounding& sounding, double excess_us, Micros now_us);
  void watch_loss(Micros now_us);
  void doubt(const Sounding& sounding, double excess_us, Micros now_us);
  void drain(const Sounding& sounding, double excess_us, Micros now_us);
  void review_cut(const Sounding& sounding, double excess_us);
  void judge_trial(Micros now_us);
  void judge_round(Micros now_us);
  void probe(const Sounding& sounding, double excess_us, Micros now_us);
  bool tally_losses(const Sounding& sounding);
  void grow(const Sounding& sounding, Micros now_us);

  void cut(double share, double queue_us, Micros now_us);
  void confirm(Micros now_us);
  void accept_loss(Micros now_us);
  void begin_probing(Micros now_us);
  void lift(Micros now_us);
  void enter(State state);
  void allow(double bytes_per_second);
  void learn_loss(const Stretch& stretch);

  // By how much its loss is above the usual, if that is more than chance; else 0.
  [[nodiscard]] double added_loss(const Stretch& stretch, double errors) const;
  [[nodiscard]] double carried_per_second(const Stretch& stretch) const;
  [[nodiscard]] bool was_obeyed() const;
  [[nodiscard]] bool cut_has_helped(const Sounding& sounding) const;
  [[nodiscard]] double alarming_us() const { return 35 * millisecond + 2 * gauge_.noise_us(); }
  [[nodiscard]] double noticeable_us() const { return 15 * millisecond + 0.7 * gauge_.noise_us(); }

  int allowed_bytes_per_second_ = 0;
  State state_ = State::calm;
  bool is_theirs_narrow_ = false;
  bool is_likely_ = false;    // to be narrow
  bool is_narrow_ = false;    // a cut has proved it
  bool has_widened_ = false;  // since the last cut
  bool was_lossy_ = false;
  bool has_tried_ = false;  // a cut against the usual loss
  int futile_rounds_ = 0;

  double rate_ = 0;  // in bytes a second, like the capacity
  double capacity_ = 0;
  double calm_rate_ = 0;  // at which it last sent with no queue
  double ceiling_ = 0;    // the capacity, over several cuts
  double share_ = 1;      // of the capacity, while draining
  double usual_loss_ = 0;
  double usual_loss_packets_ = 0;  // that it rests on
  double lost_packets_ = 0;        // beyond the usual, while probing

  Micros held_back_us_ = -never;
  Micros heard_us_ = 0;
  Micros theirs_narrowed_us_ = 0;
  Micros changed_us_ = 0;  // when the last cut was made, or ended
  Micros drained_us_ = 0;  // when the queue should be gone
  Micros lifted_us_ = -never;
  Micros lift_wait_us_ = 0;
  Micros next_trial_us_ = 0;

  QueueGauge gauge_;
  Stretch stretch_;  // the present one
  Stretch before_;   // that which led to the last cut; while probing, a longer one
};

}  // namespace retcon::core
