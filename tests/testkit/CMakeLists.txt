retcon_add_test(testkit_tests
  SOURCES bot_test.cpp c_api_test.cpp check_test.cpp frames_test.cpp network_test.cpp simulator_test.cpp
    soak_test.cpp verdict_test.cpp
  LIBRARIES retcon::testkit retcon_mixer GTest::gmock)
target_include_directories(testkit_tests PRIVATE
  ${PROJECT_SOURCE_DIR}/testkit ${PROJECT_SOURCE_DIR}/transports)
