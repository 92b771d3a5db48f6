// The plain design that Retcon's server is measured against. The world is quantised once a tick.
// For each client, each block of entities is then bit-packed as a delta from the newest state of
// that block which the client has acknowledged. Every packet decodes by itself.
//
// It leaves out what Retcon also does (handshakes, packet tags, spawns, clock steering, interest),
// and its packets are trusted. Both favour it.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <utility>

#include "bench_room.hpp"

namespace retcon::tool::room {
namespace {

constexpr int history_ticks = 32;
constexpr int remembered_packets = 512;
constexpr int max_inputs = 16;  // in one packet
constexpr std::size_t block_entities = 48;

// The position, then the rotation as the index of its largest part and the three others.
using Row = std::array<std::int32_t, 7>;
constexpr double rotation_steps =
    1023 * std::numbers::sqrt2;  // 11 bits keep it within 0.25 degrees

// Quicker than std::lround, for values above -2^30.
std::int32_t nearest(double value) {
  constexpr std::int32_t lift = 1 << 30;
  return static_cast<std::int32_t>(static_cast<std::int64_t>(value + (lift + 0.5)) - lift);
}

Row quantise(const Pose& pose) {
  Row row;
  for (int axis = 0; axis < 3; ++axis) {
    row[axis] = nearest(std::clamp(pose.position[axis], -reach, reach) * (1 / precision));
  }
  const auto& parts = pose.rotation;
  const auto largest = std::ranges::max_element(parts, {}, [](double x) { return std::abs(x); });
  row[3] = static_cast<std::int32_t>(largest - parts.begin());
  const double scale = std::copysign(rotation_steps, *largest);
  for (int i = 0; i < 3; ++i) row[4 + i] = nearest(parts[i < row[3] ? i : i + 1] * scale);
  return row;
}

Pose pose_of(const Row& row) {
  Pose pose{{row[0] * precision, row[1] * precision, row[2] * precision}};
  double rest = 1;
  for (int i = 0; i < 3; ++i) {
    const double part = pose.rotation[i < row[3] ? i : i + 1] = row[4 + i] / rotation_steps;
    rest -= part * part;
  }
  pose.rotation[row[3]] = std::sqrt(rest);
  return pose;
}

// Both move eight bytes at a time and never branch, so a buffer needs that much slack.
static_assert(std::endian::native == std::endian::little);
constexpr std::size_t slack_bytes = 8;

class BitWriter {
 public:
  explicit BitWriter(std::uint8_t* data) : next_(data) {}

  void put(std::uint64_t value, unsigned bits) {
    held_ |= value << held_bits_;
    held_bits_ += bits;
    std::memcpy(next_, &held_, sizeof held_);
    next_ += held_bits_ / 8;
    held_ >>= held_bits_ & ~7U;
    held_bits_ %= 8;
  }
  [[nodiscard]] std::uint8_t* end() const { return next_ + (held_bits_ + 7) / 8; }

 private:
  std::uint8_t* next_;
  std::uint64_t held_ = 0;
  unsigned held_bits_ = 0;
};

class BitReader {
 public:
  explicit BitReader(const std::uint8_t* data) : data_(data) {}

  std::uint32_t get(unsigned bits) {
    std::uint64_t word = 0;
    std::memcpy(&word, data_ + position_ / 8, sizeof word);
    const unsigned skipped = position_ % 8;
    position_ += bits;
    return static_cast<std::uint32_t>((word >> skipped) & ((std::uint64_t{1} << bits) - 1));
  }
  [[nodiscard]] const std::uint8_t* end() const { return data_ + (position_ + 7) / 8; }

 private:
  const std::uint8_t* data_;
  unsigned position_ = 0;
};

// A difference is two bits that choose one of these widths, and then its zigzag code.
constexpr std::array<unsigned, 4> widths{0, 7, 11, 24};
constexpr std::size_t max_block_bytes = 1 + (block_entities * (1 + 7 * (2 + widths[3])) + 7) / 8;

struct Code {
  std::uint64_t value;
  unsigned bits;

  Code operator+(const Code& next) const { return {value | next.value << bits, bits + next.bits}; }
};

Code code_of(std::int32_t difference) {
  if (difference == 0) return {0, 2};
  const auto zigzag = static_cast<std::uint32_t>((difference << 1) ^ (difference >> 31));
  const unsigned width = 1 + (zigzag >> widths[1] != 0) + (zigzag >> widths[2] != 0);
  return {zigzag << 2 | width, widths[width] + 2};
}

// An age of 0 means that the baseline is all zero.
std::uint8_t* write_block(std::uint8_t* to, int age, std::span<const Row> rows, const Row* old) {
  BitWriter writer(to);
  const auto put = [&writer](const Code& code) { writer.put(code.value, code.bits); };
  writer.put(age, 8);
  for (const Row& row : rows) {
    const Row& before = *old++;
    if (std::memcmp(&row, &before, sizeof row) == 0) {
      writer.put(0, 1);
      continue;
    }
    const auto part = [&](int i) { return code_of(row[i] - before[i]); };
    // As many at a time as the writer's 56 bits are sure to hold.
    put(Code{1, 1} + part(0) + part(1));
    put(part(2) + part(3));
    put(part(4) + part(5));
    put(part(6));
  }
  return writer.end();
}

void read_rows(BitReader& bits, std::span<Row> rows, const Row* old) {
  for (Row& row : rows) {
    row = *old++;
    if (bits.get(1) == 0) continue;
    for (std::int32_t& value : row) {
      const std::uint32_t code = bits.get(widths[bits.get(2)]);
      value += static_cast<std::int32_t>(code >> 1) ^ -static_cast<std::int32_t>(code & 1);
    }
  }
}

// The last states of the world, on either side.
class History {
 public:
  explicit History(std::size_t entities)
      : entities_(entities), rows_(entities * (history_ticks + 1)) {}

  [[nodiscard]] std::size_t blocks() const { return (entities_ - 1) / block_entities + 1; }
  std::span<Row> state(int tick) { return slot(tick % history_ticks); }
  std::span<Row> block(int tick, std::size_t index) { return part(state(tick), index); }
  const Row* baseline(int tick, int age, std::size_t index) {
    return part(age == 0 ? slot(history_ticks) : state(tick - age), index).data();
  }

 private:
  std::span<Row> slot(std::size_t index) { return {&rows_[index * entities_], entities_}; }
  static std::span<Row> part(std::span<Row> rows, std::size_t index) {
    rows = rows.subspan(index * block_entities);
    return rows.first(std::min(rows.size(), block_entities));
  }

  std::size_t entities_;
  std::vector<Row> rows_;  // the slot after the last stays zero
};

// Sixteen bits do not wrap round in so short a run. Packets are numbered from 1.
struct SnapshotHeader {
  std::uint16_t number;
  std::uint16_t tick;
  std::uint16_t inputs_held;
  std::uint16_t first_block;
};

static_assert(sizeof(SnapshotHeader) + max_block_bytes <= RETCON_MAX_DATAGRAM_BYTES);

// The inputs follow.
struct InputHeader {
  std::uint32_t received;  // bit i: packet `newest - i`
  std::uint16_t newest;
  std::uint16_t first_input;
};

class Server final : public Endpoint {
 public:
  Server(int clients, const Motion& motion, Meter& meter)
      : motion_(motion),
        meter_(meter),
        history_(motion[0].size()),
        seats_(clients, Seat{.acknowledged_ticks = std::vector(history_.blocks(), -history_ticks)}),
        pads_(clients) {}

  void update(std::int64_t /*now_us*/, std::span<const Letter> arrived, Outbox& outbox) override {
    const auto clients = static_cast<MachineId>(seats_.size());
    for (const Letter& letter : arrived) receive(seats_[letter.machine], letter.bytes);
    for (MachineId id = 0; id < clients; ++id) {
      const Seat& seat = seats_[id];
      pads_[id] = seat.inputs[std::min(tick_, std::max(seat.inputs_held - 1, 0)) % history_ticks];
    }
    meter_.stop();
    world_ = motion_[++tick_];
    meter_.start();
    std::ranges::transform(world_, history_.state(tick_).begin(), quantise);
    for (MachineId id = 0; id < clients; ++id) send(id, outbox);
  }

 private:
  struct Sent {
    std::uint16_t tick;
    std::uint16_t first_block;
    std::uint16_t end_block;  // 0 once it is acknowledged
  };

  struct Seat {
    std::vector<int> acknowledged_ticks;  // by block
    std::array<Sent, remembered_packets> sent = {};
    std::uint16_t last_sent = 0;
    std::array<Pad, history_ticks> inputs = {};
    int inputs_held = 0;
  };

  static void receive(Seat& seat, Bytes bytes) {
    InputHeader header;
    std::memcpy(&header, bytes.data(), sizeof header);
    for (std::uint32_t left = header.received; left != 0; left &= left - 1) {
      Sent& sent = seat.sent[(header.newest - std::countr_zero(left)) % remembered_packets];
      for (int block = sent.first_block; block < sent.end_block; ++block) {
        seat.acknowledged_ticks[block] = std::max<int>(seat.acknowledged_ticks[block], sent.tick);
      }
      sent.end_block = 0;
    }
    const Bytes pads = bytes.subspan(sizeof header);
    for (std::size_t at = (seat.inputs_held - header.first_input) * sizeof(Pad); at < pads.size();
         at += sizeof(Pad)) {
      std::memcpy(&seat.inputs[seat.inputs_held++ % history_ticks], &pads[at], sizeof(Pad));
    }
  }

  void send(MachineId id, Outbox& outbox) {
    Seat& seat = seats_[id];
    std::uint8_t* const body = packet_.data() + sizeof(SnapshotHeader);
    std::uint16_t first_block = 0;
    const auto send_until = [&](std::uint16_t end_block, const std::uint8_t* end) {
      const SnapshotHeader header{++seat.last_sent, static_cast<std::uint16_t>(tick_),
                                  static_cast<std::uint16_t>(seat.inputs_held), first_block};
      std::memcpy(packet_.data(), &header, sizeof header);
      seat.sent[header.number % remembered_packets] = {header.tick, first_block, end_block};
      outbox.send(id, {packet_.data(), end});
      first_block = end_block;
    };
    std::uint8_t* end = body;
    const auto blocks = static_cast<std::uint16_t>(history_.blocks());
    for (std::uint16_t block = 0; block < blocks; ++block) {
      const int since = tick_ - seat.acknowledged_ticks[block];
      const int age = since < history_ticks ? since : 0;
      std::uint8_t* const start = end;
      end = write_block(start, age, history_.block(tick_, block),
                        history_.baseline(tick_, age, block));
      if (end - packet_.data() <= RETCON_MAX_DATAGRAM_BYTES) continue;
      send_until(block, start);
      end = std::copy(start, end, body);
    }
    send_until(blocks, end);
  }

  const Motion& motion_;
  Meter& meter_;
  History history_;
  std::vector<Seat> seats_;
  std::vector<Pad> pads_;  // what a step would read
  std::vector<Pose> world_;
  std::array<std::uint8_t, RETCON_MAX_DATAGRAM_BYTES + max_block_bytes + slack_bytes> packet_ = {};
  int tick_ = 0;
};

class Client final : public Endpoint {
 public:
  Client(MachineId id, std::size_t entities, Audit& audit)
      : id_(id), audit_(audit), history_(entities) {}

  void update(std::int64_t /*now_us*/, std::span<const Letter> arrived, Outbox& outbox) override {
    for (const Letter& letter : arrived) receive(letter.bytes);
    ++inputs_made_;
    std::array<std::uint8_t, sizeof(InputHeader) + max_inputs * sizeof(Pad)> packet;
    std::memcpy(packet.data(), &header_, sizeof header_);
    std::size_t size = sizeof header_;
    for (int tick = header_.first_input; tick < inputs_made_ && size < packet.size(); ++tick) {
      const Pad pad = pad_of(id_, tick);
      std::memcpy(&packet[size], &pad, sizeof pad);
      size += sizeof pad;
    }
    outbox.send(server, {packet.data(), size});
  }

 private:
  void receive(Bytes bytes) {
    std::array<std::uint8_t, RETCON_MAX_DATAGRAM_BYTES + slack_bytes> packet = {};
    std::ranges::copy(bytes, packet.begin());
    SnapshotHeader header;
    std::memcpy(&header, packet.data(), sizeof header);
    acknowledge(header);
    const std::uint8_t* next = packet.data() + sizeof header;
    for (std::size_t block = header.first_block; next < packet.data() + bytes.size(); ++block) {
      BitReader bits(next);
      const auto age = static_cast<int>(bits.get(8));
      const std::span<Row> rows = history_.block(header.tick, block);
      read_rows(bits, rows, history_.baseline(header.tick, age, block));
      next = bits.end();
      for (std::size_t i = 0; Audit::covers(id_) && i < rows.size(); ++i) {
        audit_.note(id_, header.tick, block * block_entities + i, pose_of(rows[i]));
      }
    }
  }

  void acknowledge(const SnapshotHeader& header) {
    header_.first_input = std::max(header_.first_input, header.inputs_held);
    if (const int ahead = header.number - header_.newest; ahead > 0) {
      header_.received = ahead < 32 ? header_.received << ahead : 0;
      header_.newest = header.number;
    }
    if (const int behind = header_.newest - header.number; behind < 32) {
      header_.received |= 1U << behind;
    }
  }

  MachineId id_;
  Audit& audit_;
  History history_;
  InputHeader header_ = {};
  int inputs_made_ = 0;
};

}  // namespace

const Design baseline_design{
    "baseline",
    [](const Plan& plan, const Motion& motion, Meter& meter) -> std::unique_ptr<Endpoint> {
      return std::make_unique<Server>(plan.clients, motion, meter);
    },
    [](const Plan& plan, MachineId id, Audit& audit) -> std::unique_ptr<Endpoint> {
      return std::make_unique<Client>(id, plan.entities, audit);
    }};

}  // namespace retcon::tool::room
