find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

# These count bytes and ticks, not time, and optimising them fully takes longer than they run.
add_compile_options(-O1)
if(CMAKE_BUILD_TYPE STREQUAL Debug)
  # No test runs them.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
endif()

add_executable(bench-traffic traffic.cpp)
retcon_compile_options(bench-traffic)
target_link_libraries(bench-traffic PRIVATE retcon::testkit retcon_mixer CLI11::CLI11 fmt::fmt)

add_executable(bench-server server.cpp)
retcon_compile_options(bench-server)
target_include_directories(bench-server PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(bench-server PRIVATE retcon::testkit retcon_mixer retcon_tracks CLI11::CLI11
  fmt::fmt)

add_executable(bench-congestion congestion.cpp)
retcon_compile_options(bench-congestion)
target_link_libraries(bench-congestion PRIVATE retcon::testkit retcon_mixer CLI11::CLI11 fmt::fmt)
