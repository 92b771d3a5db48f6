add_subdirectory(bullet)
add_subdirectory(libretro)
add_subdirectory(physics)
add_subdirectory(quickstart)
