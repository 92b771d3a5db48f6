#include "emulator.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <cstdarg>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <string_view>

namespace frontend {
namespace {

Emulator* current = nullptr;

std::vector<char> read_rom(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read the ROM " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void log_errors(retro_log_level level, const char* format, ...) {
  if (level < RETRO_LOG_ERROR) return;
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
}

template <class T>
bool reply(void* data, T value) {
  *static_cast<T*>(data) = value;
  return true;
}

}  // namespace

Emulator::Emulator(const std::string& core_path, const std::string& rom_path, int players)
    : core_(core_path),
      rom_path_(rom_path),
      rom_folder_(std::filesystem::absolute(rom_path).parent_path()),
      rom_(read_rom(rom_path)) {
  if (core_.api_version() != RETRO_API_VERSION) {
    throw std::runtime_error(fmt::format("the core speaks libretro version {}, not {}",
                                         core_.api_version(), RETRO_API_VERSION));
  }
  set_callbacks();
  core_.init();
  const retro_game_info game{rom_path_.c_str(), rom_.data(), rom_.size(), nullptr};
  if (!core_.load_game(&game)) {
    const std::string problem = fmt::format("{} cannot load the ROM {}", core_name(), rom_path);
    core_.deinit();
    throw std::runtime_error(problem);
  }
  core_.get_system_av_info(&av_info_);
  for (int port = 0; port < players; ++port) {
    core_.set_controller_port_device(port, RETRO_DEVICE_JOYPAD);
  }
}

Emulator::~Emulator() {
  core_.unload_game();
  core_.deinit();
}

void Emulator::run_tick(const Pads& pads, Wanted wanted) {
  pads_ = pads;
  for (Buttons& buttons : pads_) buttons &= static_cast<Buttons>(~withheld_);
  wanted_ = wanted;
  sound_.clear();
  core_.run();
}

std::size_t Emulator::save(void* data, std::size_t capacity) {
  const std::size_t size = save_size();
  if (size > capacity || !core_.serialize(data, size)) {
    throw std::runtime_error("the core failed to save its state");
  }
  return size;
}

void Emulator::load(const void* data, std::size_t size) {
  if (!core_.unserialize(data, size)) throw std::runtime_error("the core refused its own save");
}

std::string Emulator::core_name() const {
  retro_system_info info{};
  core_.get_system_info(&info);
  return fmt::format("{} {}", info.library_name, info.library_version);
}

std::uint64_t Emulator::rom_hash() const { return XXH3_64bits(rom_.data(), rom_.size()); }

std::uint64_t Emulator::ram_hash() const {
  const void* ram = core_.get_memory_data(RETRO_MEMORY_SYSTEM_RAM);
  if (ram == nullptr) throw std::runtime_error("the core does not show its system RAM");
  return XXH3_64bits(ram, core_.get_memory_size(RETRO_MEMORY_SYSTEM_RAM));
}

std::uint64_t Emulator::picture_hash() const {
  return XXH3_64bits(picture_.rgb.data(), picture_.rgb.size());
}

void Emulator::set_callbacks() {
  static constexpr auto play = [](const std::int16_t* samples, std::size_t pairs) {
    auto& sound = current->sound_;
    if (current->wanted_.sound) sound.insert(sound.end(), samples, samples + 2 * pairs);
    return pairs;
  };
  current = this;
  core_.set_environment(
      [](unsigned question, void* data) { return current->answer(question, data); });
  core_.set_video_refresh([](const void* pixels, unsigned width, unsigned height, size_t pitch) {
    if (!current->wanted_.picture || pixels == nullptr) return;
    current->picture_.assign(pixels, width, height, pitch, current->pixel_format_);
  });
  core_.set_audio_sample([](std::int16_t left, std::int16_t right) {
    play(std::array{left, right}.data(), 1);
  });
  core_.set_audio_sample_batch(play);
  core_.set_input_poll([] {});
  core_.set_input_state([](unsigned port, unsigned device, unsigned, unsigned id) -> std::int16_t {
    return static_cast<std::int16_t>(device == RETRO_DEVICE_JOYPAD && port < max_players &&
                                     id < std::numeric_limits<Buttons>::digits &&
                                     (current->pads_[port] >> id & 1) != 0);
  });
}

bool Emulator::answer(unsigned question, void* data) {
  switch (question) {
    case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT:
      pixel_format_ = *static_cast<const retro_pixel_format*>(data);
      return true;
    case RETRO_ENVIRONMENT_GET_CAN_DUPE:
      return reply(data, true);
    case RETRO_ENVIRONMENT_GET_LOG_INTERFACE:
      return reply(data, retro_log_callback{log_errors});
    case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
    case RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY:
      return reply(data, rom_folder_.c_str());
    case RETRO_ENVIRONMENT_GET_AUDIO_VIDEO_ENABLE:
      return reply(data, (wanted_.picture ? 1 : 0) | (wanted_.sound ? 2 : 0));
    case RETRO_ENVIRONMENT_GET_SAVESTATE_CONTEXT:
      // Saves never leave this process.
      return data == nullptr || reply<int>(data, RETRO_SAVESTATE_CONTEXT_RUNAHEAD_SAME_INSTANCE);
    case RETRO_ENVIRONMENT_SET_INPUT_DESCRIPTORS:
      declare_buttons(static_cast<const retro_input_descriptor*>(data));
      return true;
    case RETRO_ENVIRONMENT_SET_VARIABLES:
      declare_options(static_cast<const retro_variable*>(data));
      return true;
    case RETRO_ENVIRONMENT_GET_VARIABLE: {
      auto& option = *static_cast<retro_variable*>(data);
      const auto found = options_.find(option.key);
      option.value = found != options_.end() ? found->second.c_str() : nullptr;
      return option.value != nullptr;
    }
    default:
      return false;
  }
}

// Every option keeps its default, so that all machines emulate alike.
void Emulator::declare_options(const retro_variable* options) {
  for (; options->key != nullptr; ++options) {
    // "Description; default|other|other"
    std::string_view choices = options->value != nullptr ? options->value : "";
    const std::size_t separator = choices.find("; ");
    if (separator == std::string_view::npos) continue;
    choices.remove_prefix(separator + 2);
    options_[options->key] = choices.substr(0, choices.find('|'));
  }
}

// Nestopia keeps the rhythm of its turbo buttons outside its saves, so a rollback would desync.
void Emulator::declare_buttons(const retro_input_descriptor* buttons) {
  for (; buttons->description != nullptr; ++buttons) {
    if (buttons->device == RETRO_DEVICE_JOYPAD &&
        buttons->id < std::numeric_limits<Buttons>::digits &&
        std::string_view(buttons->description).starts_with("Turbo")) {
      withheld_ |= static_cast<Buttons>(1 << buttons->id);
    }
  }
}

}  // namespace frontend
