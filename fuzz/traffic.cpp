// Greetings, packets and letters. A script picks a machine and a moment of an honest match, and
// then says what becomes of each datagram that reaches it. Tags and checksums are made to hold.
#include <algorithm>

#include "edits.hpp"
#include "rehearsal.hpp"

namespace retcon::fuzz {
namespace {

constexpr int most_frames = 60;
constexpr int frames_after_script = 6;
constexpr std::size_t most_body_bytes = RETCON_MAX_DATAGRAM_BYTES - 5;

struct Opening {
  std::shared_ptr<Machine> machine;
  const Machine::Checkpoint* checkpoint;
};

// What lies between a greeting's start or a packet's number, and its checksum or tag.
Octets contents_of(const Delivered& datagram) {
  const Octets& bytes = datagram.bytes;
  if (datagram.is_letter()) return bytes;
  if (datagram.number == 0) return {bytes.begin(), bytes.end() - 4};
  return {bytes.begin() + (bytes[0] == 2 ? 5 : 2 - bytes[0] % 2), bytes.end() - 3};
}

class Meddler {
 public:
  Meddler(const Opening& opening, Script& script)
      : machine_(*opening.machine), script_(script), frame_(opening.checkpoint->frame) {
    machine_.restore(*opening.checkpoint);
  }

  void run() {
    int end = std::min(frame_ + most_frames, machine_.end_frame);
    for (; frame_ < end; ++frame_) {
      for (const Delivered& datagram : machine_.arrivals[frame_]) meddle(datagram);
      machine_.run_frame(frame_, now_us());
      while (!machine_.match->next_recorded().empty()) continue;
      if (script_.remaining_bytes() == 0 && passes_ == 0)
        end = std::min(end, frame_ + 1 + frames_after_script);
    }
  }

  // Whether a packet that it has tagged anew is taken.
  bool gets_through() {
    for (; frame_ < machine_.end_frame; ++frame_) {
      for (const Delivered& datagram : machine_.arrivals[frame_]) {
        if (datagram.number > 0 && send(datagram, contents_of(datagram))) return true;
        meddle(datagram);
      }
      machine_.run_frame(frame_, now_us());
    }
    return false;
  }

 private:
  enum Move { pass, lose, edit, edit_again, add, borrow, skip, damage, stall, misplace, kinds };

  [[nodiscard]] std::int64_t now_us() const { return time_of(frame_) + stalled_us_; }

  void meddle(Delivered datagram) {
    const int move = passes_ > 0 || script_.remaining_bytes() == 0 ? -1 : pick(script_, kinds);
    passes_ = std::max(passes_ - 1, 0);
    Octets contents = contents_of(datagram);
    if (move == pass) passes_ = pick(script_, 32);
    if (move == lose) return;
    if (move == stall) stalled_us_ += std::int64_t{1} << pick(script_, 24);
    if (move == skip) added_[datagram.from] += 1 << pick(script_, 14);
    if (move == misplace) datagram.from = no_machine + pick(script_, 8);
    if (move == damage) {
      edit_bytes(datagram.bytes, script_);
      machine_.match->receive(datagram.from, Octets(datagram.bytes), now_us());
      return;
    }
    if (move == add) {
      send(datagram, contents);
      ++added_[datagram.from];
    }
    if (move == borrow) contents = contents_of(any_arrival(datagram));
    for (int edits = move == edit_again ? 2 + pick(script_, 3) : int{move == edit || move == add};
         edits > 0; --edits)
      edit_bits(contents, last_contents_, script_);

    if (move < edit && added_[datagram.from] == 0) {
      machine_.match->receive(datagram.from, datagram.bytes, now_us());
    } else {
      send_at_some_length(datagram, contents);
    }
    last_contents_ = contents;
  }

  Delivered any_arrival(const Delivered& otherwise) {
    const std::vector<Delivered>& arrivals = machine_.arrivals[pick(script_, match_frames)];
    const std::size_t index = pick(script_, 8);
    return arrivals.empty() ? otherwise : arrivals[index % arrivals.size()];
  }

  // The fields must end in the last byte, which an edit has often moved.
  void send_at_some_length(const Delivered& datagram, const Octets& contents) {
    for (const int more : {0, -1, 1, -2, 2, 3, 4}) {
      Octets resized = contents;
      resized.resize(std::clamp<std::ptrdiff_t>(std::ssize(contents) + more, 0, most_body_bytes));
      if (send(datagram, resized)) return;
    }
  }

  bool send(const Delivered& datagram, Octets bytes) {
    if (datagram.number > 0) {
      const std::uint64_t number = datagram.number + added_[datagram.from];
      bytes =
          test::Tagger(machine_.taggers[frame_]).packet(datagram.from, datagram.to, number, bytes);
    } else if (!datagram.is_letter()) {
      const Octets checksum = test::Bits().put(XXH3_64bits(bytes.data(), bytes.size()), 32).bytes;
      bytes.insert(bytes.end(), checksum.begin(), checksum.end());
    }
    return machine_.match->receive(datagram.from, bytes, now_us()).machine != no_machine;
  }

  Machine& machine_;
  Script& script_;
  int frame_;
  int passes_ = 0;
  std::int64_t stalled_us_ = 0;
  std::map<MachineId, std::uint64_t> added_;  // to the numbers of each sender's packets
  Octets last_contents_;
};

Target traffic_target(const std::vector<Machines>& matches, bool (*is_wanted)(MachineId)) {
  std::vector<Opening> openings;
  std::vector<Octets> seeds;
  Script nothing(nullptr, 0);
  for (const Machines& machines : matches) {
    for (const auto& machine : machines) {
      if (!is_wanted(machine->options.machine)) continue;
      for (const Machine::Checkpoint& checkpoint : machine->checkpoints) {
        // The opening's number, and then a few datagrams that pass.
        seeds.push_back(test::Bits().put(8, 8).put(0, 8).put(openings.size(), 16).bytes);
        openings.push_back({machine, &checkpoint});
      }
      const Opening middle{machine, &machine->checkpoints[machine->checkpoints.size() / 2]};
      require(Meddler(middle, nothing).gets_through(), "a forged tag holds");
    }
  }
  const auto run = [openings](Script& script) {
    Meddler(openings[script.ConsumeIntegral<std::uint16_t>() % openings.size()], script).run();
  };
  return {run, seeds};
}

}  // namespace

Target peers_target() {
  return traffic_target(
      {rehearse({Mode::peers}), rehearse({Mode::lockstep}), rehearse({Mode::relay})},
      [](MachineId /*machine*/) { return true; });
}

Target server_target() {
  return traffic_target({rehearse({Mode::server}), rehearse({Mode::server, true})},
                        [](MachineId machine) { return machine == server; });
}

Target migration_target() {
  return traffic_target({rehearse({.mode = Mode::relay, .loses_host = true}),
                         rehearse({.mode = Mode::server, .loses_host = true})},
                        [](MachineId /*machine*/) { return true; });
}

Target client_target() {
  return traffic_target({rehearse({Mode::server}), rehearse({Mode::server, true})},
                        [](MachineId machine) { return machine != server; });
}

}  // namespace retcon::fuzz
