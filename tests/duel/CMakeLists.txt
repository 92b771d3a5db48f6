include(program_tests.cmake)

retcon_add_test(duel_test
  SOURCES gamepad_test.cpp netplay_test.cpp notices_test.cpp rules_test.cpp sound_test.cpp
  LIBRARIES retcon_duel_app)

retcon_add_program_tests(duel)
