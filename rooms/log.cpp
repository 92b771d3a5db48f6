#include "log.hpp"

#include <spdlog/async_logger.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <memory>

#include "json.hpp"

namespace retcon::rooms {

Log json_log() {
  constexpr std::size_t most_waiting_lines = 4096;
  const auto writer = std::make_shared<spdlog::details::thread_pool>(most_waiting_lines, 1);
  const auto logger = std::make_shared<spdlog::async_logger>(
      "rooms", std::make_shared<spdlog::sinks::stderr_sink_mt>(), writer,
      spdlog::async_overflow_policy::overrun_oldest);
  logger->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)",
                      spdlog::pattern_time_type::utc);
  return [writer, logger](const Notice& notice) {
    constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
    Json fields;
    fields["event"] = notice.event;
    fields["message"] = notice.message;
    if (notice.room != 0) fields["room"] = notice.room;
    if (notice.machine >= 0) fields["machine"] = notice.machine;
    const std::string object = to_text(fields);
    // The pattern has opened the object.
    logger->log(levels.at(static_cast<std::size_t>(notice.level)),
                spdlog::string_view_t(object.data() + 1, object.size() - 1));
  };
}

}  // namespace retcon::rooms
