find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Runs the calling folder's headless_test.py and window_test.py, which import programs.py from here.
function(retcon_add_program_tests game)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(unittest ${Python3_EXECUTABLE} -B -m unittest --verbose)
  add_test(NAME ${game}.headless COMMAND ${unittest} headless_test)
  # Without -noreset the server restarts, and refuses clients, whenever its last one has gone.
  add_test(NAME ${game}.window
    COMMAND xvfb-run -a -s "-screen 0 1280x720x24 -noreset" ${unittest} window_test)
  set(environment
    ARENA=$<TARGET_FILE:arena> DUEL=$<TARGET_FILE:duel> RETCON=$<TARGET_FILE:retcon_tool>
    PYTHONPATH=${here}
    "LSAN_OPTIONS=suppressions='${here}/leaks.supp':print_suppressions=0"
    SDL_AUDIODRIVER=dummy
    SDL_VIDEODRIVER=x11 SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0)
  set_tests_properties(${game}.headless ${game}.window PROPERTIES
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    ENVIRONMENT "${environment}"
    TIMEOUT 300)
  # Two xvfb-runs at once can pick the same display.
  set_tests_properties(${game}.window PROPERTIES RESOURCE_LOCK display)
endfunction()
