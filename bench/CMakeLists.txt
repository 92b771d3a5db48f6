find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_executable(bench-traffic traffic.cpp)
retcon_compile_options(bench-traffic)
target_link_libraries(bench-traffic PRIVATE retcon::testkit retcon_mixer CLI11::CLI11 fmt::fmt)
