// A libretro core with a ROM loaded. It knows nothing of Retcon.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core_library.hpp"
#include "pads.hpp"
#include "picture.hpp"

namespace frontend {

// One at a time: libretro's callbacks have no context. Failures throw std::runtime_error.
class Emulator {
 public:
  struct Wanted {
    bool picture = true;
    bool sound = true;
  };

  Emulator(const std::string& core_path, const std::string& rom_path, int players);
  Emulator(const Emulator&) = delete;
  Emulator& operator=(const Emulator&) = delete;
  ~Emulator();

  void run_tick(const Pads& pads, Wanted wanted);

  [[nodiscard]] std::size_t save_size() const { return core_.serialize_size(); }
  // Returns the bytes used.
  std::size_t save(void* data, std::size_t capacity);
  void load(const void* data, std::size_t size);

  // The core's name and version.
  [[nodiscard]] std::string core_name() const;
  [[nodiscard]] const retro_system_av_info& av_info() const { return av_info_; }
  [[nodiscard]] std::uint64_t rom_hash() const;
  [[nodiscard]] std::uint64_t ram_hash() const;
  [[nodiscard]] std::uint64_t picture_hash() const;

  // The last picture that was wanted.
  [[nodiscard]] const Picture& picture() const { return picture_; }
  // The last tick's sound, left and right in turn. Empty if it was not wanted.
  [[nodiscard]] std::span<const std::int16_t> sound() const { return sound_; }

 private:
  void set_callbacks();
  bool answer(unsigned question, void* data);
  void declare_options(const retro_variable* options);
  void declare_buttons(const retro_input_descriptor* buttons);

  CoreLibrary core_;
  std::string rom_path_;
  std::string rom_folder_;
  std::vector<char> rom_;
  std::map<std::string, std::string, std::less<>> options_;
  retro_system_av_info av_info_{};
  retro_pixel_format pixel_format_ = RETRO_PIXEL_FORMAT_0RGB1555;

  Buttons withheld_ = 0;
  Pads pads_{};
  Wanted wanted_;
  Picture picture_;
  std::vector<std::int16_t> sound_;
};

}  // namespace frontend
