add_executable(sumo online.cpp)
add_executable(sumo-offline offline.cpp)
target_link_libraries(sumo PRIVATE retcon::testkit retcon::udp)

foreach(program sumo sumo-offline)
  retcon_compile_options(${program})
  # It spends its time waiting.
  target_compile_options(${program} PRIVATE -O0)
endforeach()

if(RETCON_TESTS)
  add_test(NAME Sumo.FourPeersAgreeOnABadLink COMMAND sumo)
  set_tests_properties(Sumo.FourPeersAgreeOnABadLink PROPERTIES TIMEOUT 300)
endif()
