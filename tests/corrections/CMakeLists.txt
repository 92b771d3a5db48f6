retcon_add_test(corrections_test
  SOURCES
    consensus_test.cpp
    effect_test.cpp
    request_test.cpp
    timing_test.cpp
    trial.cpp
    whole_match_test.cpp
  LIBRARIES retcon::testkit retcon::udp GTest::gmock)
target_include_directories(corrections_test SYSTEM PRIVATE ${RETCON_XXHASH_INCLUDE_DIR})
