find_package(Python3 REQUIRED COMPONENTS Interpreter)

retcon_add_test(duel_test
  SOURCES gamepad_test.cpp netplay_test.cpp notices_test.cpp rules_test.cpp
  LIBRARIES retcon_duel_app)

set(unittest ${Python3_EXECUTABLE} -B -m unittest --verbose)
add_test(NAME duel.headless COMMAND ${unittest} headless_test)
# Without -noreset the server restarts, and refuses clients, whenever its last one has gone.
add_test(NAME duel.window
  COMMAND xvfb-run -a -s "-screen 0 1280x720x24 -noreset" ${unittest} window_test)
set(environment
  DUEL=$<TARGET_FILE:duel>
  "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp':print_suppressions=0"
  SDL_VIDEODRIVER=x11 SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0)
set_tests_properties(duel.headless duel.window PROPERTIES
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  ENVIRONMENT "${environment}"
  TIMEOUT 300)
