find_program(RETCON_TURNSERVER turnserver REQUIRED)

retcon_add_test(transports_test
  SOURCES conformance_test.cpp ice_test.cpp websocket_test.cpp
  LIBRARIES udp_test_fixture retcon::enet retcon::ice retcon::websocket)
target_compile_definitions(transports_test PRIVATE TURNSERVER="${RETCON_TURNSERVER}")
