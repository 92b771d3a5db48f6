retcon_add_test(recording_test
  SOURCES damage_test.cpp difference_test.cpp playback_test.cpp studio.cpp
  LIBRARIES retcon::testkit retcon::zstd GTest::gmock)
target_include_directories(recording_test SYSTEM PRIVATE ${RETCON_XXHASH_INCLUDE_DIR})
