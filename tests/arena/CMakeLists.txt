include(../duel/program_tests.cmake)

retcon_add_test(arena_test
  SOURCES effects_test.cpp feel_test.cpp kill_cam_test.cpp netplay_test.cpp rules_test.cpp
  LIBRARIES retcon_arena_game retcon_window retcon::testkit)

retcon_add_program_tests(arena)
