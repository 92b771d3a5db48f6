find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(bench_bullet REQUIRED IMPORTED_TARGET bullet)

# These count bytes and ticks, not time, and optimising them fully takes longer than they run.
add_compile_options(-O1)
if(CMAKE_BUILD_TYPE STREQUAL Debug)
  # No test runs them.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
endif()

add_executable(bench-samples samples.cpp
  feel.cpp history.cpp motions.cpp peers.cpp scale.cpp snapshots.cpp)
retcon_compile_options(bench-samples)
target_include_directories(bench-samples PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(bench-samples PRIVATE retcon::testkit retcon_mixer retcon_tracks
  PkgConfig::bench_bullet)

# Only the whole of scripts/bench runs it, and builds it then.
add_executable(bench-congestion EXCLUDE_FROM_ALL congestion.cpp)
retcon_compile_options(bench-congestion)
target_link_libraries(bench-congestion PRIVATE retcon::testkit retcon_mixer CLI11::CLI11 fmt::fmt)
