#include "metrics.hpp"

#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <limits>
#include <vector>

#include "basics.hpp"

namespace retcon::rooms {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricFamily;
using prometheus::MetricType;

double to_seconds(std::int64_t us) { return static_cast<double>(us) / us_per_second; }

template <class Number>
MetricFamily single(std::string name, std::string help, Number value) {
  ClientMetric metric;
  metric.counter.value = metric.gauge.value = static_cast<double>(value);
  const MetricType type = name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge;
  return {std::move(name), std::move(help), type, {metric}};
}

MetricFamily endings(const HostStats& stats) {
  MetricFamily family{"retcon_rooms_ended_total", "Rooms that have gone", MetricType::Counter};
  for (std::size_t i = 0; i < ending_names.size(); ++i) {
    ClientMetric& metric = family.metric.emplace_back();
    metric.label.push_back({"ending", std::string(ending_names[i])});
    metric.counter.value = static_cast<double>(stats.rooms_ended[i]);
  }
  return family;
}

MetricFamily tick_times(const HostStats& stats) {
  ClientMetric metric;
  ClientMetric::Histogram& histogram = metric.histogram;
  histogram.sample_sum = to_seconds(stats.tick_total_us);
  for (std::size_t i = 0; i < stats.ticks.size(); ++i) {
    histogram.sample_count += stats.ticks[i];
    histogram.bucket.push_back(
        {histogram.sample_count, i < tick_bounds_us.size()
                                     ? to_seconds(tick_bounds_us[i])
                                     : std::numeric_limits<double>::infinity()});
  }
  return {"retcon_tick_seconds", "A room's turns that ran a tick", MetricType::Histogram, {metric}};
}

std::int64_t resident_bytes() {
  std::int64_t all_pages = 0;
  std::int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

std::string metrics_text(const Host& host) {
  const HostStats stats = host.stats();
  const std::vector<RoomInfo> rooms = host.rooms();
  int clients = 0;
  for (const RoomInfo& room : rooms) clients += room.clients;
  std::vector<MetricFamily> all;
  const auto add = [&](const char* name, const char* help, std::int64_t value) {
    all.push_back(single(name, help, value));
  };
  add("retcon_rooms", "Rooms now", std::ssize(rooms));
  add("retcon_clients", "Clients connected now", clients);
  add("retcon_rooms_created_total", "Rooms created", stats.rooms_created);
  add("retcon_received_packets_total", "Datagrams received", stats.received_packets);
  add("retcon_received_bytes_total", "Their payload", stats.received_bytes);
  add("retcon_receive_calls_total", "Socket calls that brought them", stats.receive_calls);
  add("retcon_refused_packets_total", "Datagrams of no client", stats.refused_packets);
  add("retcon_shed_packets_total", "Datagrams for a full inbox", stats.shed_packets);
  add("retcon_sent_packets_total", "Datagrams sent", stats.sent_packets);
  add("retcon_sent_bytes_total", "Their payload", stats.sent_bytes);
  add("retcon_send_calls_total", "Socket calls that took them", stats.send_calls);
  add("retcon_unsent_packets_total", "Datagrams that the system refused", stats.unsent_packets);
  add("process_resident_memory_bytes", "Resident memory", resident_bytes());
  all.push_back(single("process_cpu_seconds_total", "User and system time",
                       static_cast<double>(std::clock()) / CLOCKS_PER_SEC));
  all.push_back(endings(stats));
  all.push_back(tick_times(stats));
  return prometheus::TextSerializer().Serialize(all);
}

}  // namespace retcon::rooms
