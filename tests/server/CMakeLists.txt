retcon_add_test(server_test
  SOURCES
    chaos_test.cpp
    crowd_test.cpp
    hostile_test.cpp
    input_test.cpp
    link_test.cpp
    migration_test.cpp
    ownership_test.cpp
    prediction_test.cpp
    replication_test.cpp
    room_test.cpp
    strain_test.cpp
    trial.cpp
  LIBRARIES retcon::testkit GTest::gmock)
target_include_directories(server_test SYSTEM PRIVATE ${RETCON_XXHASH_INCLUDE_DIR})
