retcon_add_test(core_test
  SOURCES
    chaos_test.cpp
    creation_test.cpp
    datagram_test.cpp
    desync_test.cpp
    input_test.cpp
    joining_test.cpp
    leaving_test.cpp
    migration_test.cpp
    pacing_test.cpp
    rollback_test.cpp
    seating_test.cpp
    spectator_test.cpp
    state_test.cpp
    trial.cpp
  LIBRARIES retcon::testkit GTest::gmock)
target_include_directories(core_test SYSTEM PRIVATE ${RETCON_XXHASH_INCLUDE_DIR})

add_executable(c_api_test c_api_test.c)
retcon_compile_options(c_api_test)
set_target_properties(c_api_test PROPERTIES
  C_STANDARD 99 C_EXTENSIONS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(c_api_test PRIVATE retcon::retcon)
add_test(NAME CApi.PlaysAMatch COMMAND c_api_test)
