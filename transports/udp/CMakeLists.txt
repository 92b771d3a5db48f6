find_package(Threads REQUIRED)
find_path(RETCON_ASIO_INCLUDE_DIR asio.hpp REQUIRED)

retcon_add_library(udp abi.cpp address.cpp adapter.cpp socket.cpp)
target_include_directories(retcon_udp PRIVATE ..)
target_include_directories(retcon_udp SYSTEM PRIVATE ${RETCON_ASIO_INCLUDE_DIR})
target_link_libraries(retcon_udp PUBLIC retcon::transport PRIVATE Threads::Threads)
# Renaming the namespace keeps the linker from mixing this Asio with another version in the game.
target_compile_definitions(retcon_udp PRIVATE asio=retcon_asio)
if(NOT MSVC)
  # Asio needs both, even inside a project that turns them off.
  target_compile_options(retcon_udp PRIVATE -fexceptions -frtti)
endif()
