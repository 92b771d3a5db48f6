retcon_add_test(congestion_test
  SOURCES congestion_test.cpp
  LIBRARIES retcon::testkit retcon::udp retcon_mixer)
target_include_directories(congestion_test PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_include_directories(congestion_test SYSTEM PRIVATE ${RETCON_XXHASH_INCLUDE_DIR})
