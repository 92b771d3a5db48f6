// The functions of a libretro core, found at run time.
#pragma once

#include <dlfcn.h>
#include <libretro.h>

#include <filesystem>
#include <stdexcept>
#include <string>

namespace frontend {

class CoreLibrary {
  // First, because the members below are initialised from it. It stays loaded until the process
  // ends, so that a sanitizer's last report can name the core's functions.
  void* handle_;

  static void* checked(void* found) {
    if (found != nullptr) return found;
    throw std::runtime_error(std::string("cannot load the core: ") + dlerror());
  }

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(checked(dlsym(handle_, name)));
  }

 public:
  // Throws if the file is not a core. Without a slash, dlopen would search the system's folders.
  explicit CoreLibrary(const std::filesystem::path& path)
      : handle_(checked(dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW))) {}

#define CORE_FUNCTION(name) \
  decltype(retro_##name)* const name = find<decltype(retro_##name)>("retro_" #name)
  CORE_FUNCTION(api_version);
  CORE_FUNCTION(init);
  CORE_FUNCTION(deinit);
  CORE_FUNCTION(get_system_info);
  CORE_FUNCTION(get_system_av_info);
  CORE_FUNCTION(set_environment);
  CORE_FUNCTION(set_video_refresh);
  CORE_FUNCTION(set_audio_sample);
  CORE_FUNCTION(set_audio_sample_batch);
  CORE_FUNCTION(set_input_poll);
  CORE_FUNCTION(set_input_state);
  CORE_FUNCTION(set_controller_port_device);
  CORE_FUNCTION(load_game);
  CORE_FUNCTION(unload_game);
  CORE_FUNCTION(run);
  CORE_FUNCTION(serialize_size);
  CORE_FUNCTION(serialize);
  CORE_FUNCTION(unserialize);
  CORE_FUNCTION(get_memory_data);
  CORE_FUNCTION(get_memory_size);
#undef CORE_FUNCTION
};

}  // namespace frontend
