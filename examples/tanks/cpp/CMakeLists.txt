find_package(CLI11 REQUIRED)

add_executable(tanks main.cpp)
retcon_compile_options(tanks)
# It spends its time waiting.
target_compile_options(tanks PRIVATE -O0)
target_link_libraries(tanks PRIVATE retcon::testkit retcon::udp retcon::websocket CLI11::CLI11)
