#pragma once

#include "link/sounding.hpp"

namespace retcon::core {

// How much longer than usual this end's packets take. The one-way delay says in which direction a
// queue is, but is measured between two clocks that drift and pause; the round trip bounds it.
class QueueGauge {
 public:
  // Returns this one packet's excess, jitter and all. `capacity` is in bytes a second, or 0 if the
  // link is not thought to be narrow.
  double read(const Sounding& sounding, double capacity);
  // These two take the last reading to be of a link without a queue.
  void learn_noise();
  void creep();  // a little way towards it
  // The next few readings say what the delay is without a queue.
  void rebase() { readings_ = 0; }

  // The same, for a link that is not narrow after all, or any more.
  void rebase_as_wide() {
    settled_passage_us_ = passage_variance_ = passage_covariance_ = 0;
    rebase();
  }

  // The link has just narrowed, so each packet's passage goes by its size, whatever it did before.
  void expect_passage() { passage_variance_ = passage_covariance_ = 200.0 * millisecond * second; }

  [[nodiscard]] bool settled() const { return readings_ >= settling_readings; }
  [[nodiscard]] double queue_us() const;
  // Packets get through faster than when it was last rebased, by at least that much.
  [[nodiscard]] bool has_quickened(double least_us) const;
  // The mean difference between one reading and the next.
  [[nodiscard]] double noise_us() const { return noise_us_; }

 private:
  static constexpr int settling_readings = 4;

  double allow_for_passage(const Sounding& sounding, double capacity);
  void follow(double span_us);

  int readings_ = 0;
  int noise_readings_ = 1;
  double usual_way_us_ = 0;  // with the clocks' offset
  double usual_trip_us_ = 0;
  double settled_way_us_ = 0;
  double settled_trip_us_ = 0;
  double way_us_ = 0;  // these two are smoothed excesses over the usual
  double trip_us_ = 0;
  double last_way_us_ = 0;
  double change_us_ = 0;
  double span_us_ = 0;
  double noise_us_ = 15 * millisecond;

  // How long packets should take to get through the link, and how far their round trips bear it
  // out.
  double settled_bytes_ = 0;
  double settled_passage_us_ = 0;
  double last_bytes_ = 0;
  double last_rtt_us_ = 0;
  double passage_variance_ = 0;
  double passage_covariance_ = 0;
};

}  // namespace retcon::core
