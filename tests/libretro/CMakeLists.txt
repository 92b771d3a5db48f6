find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
# Not REQUIRED: without them the rest still builds, and these tests fail and say why.
find_library(RETCON_LIBRETRO_CORE nestopia_libretro.so PATH_SUFFIXES libretro)
find_file(RETCON_LIBRETRO_ROM efp.nes PATH_SUFFIXES share/nes)

foreach(case
    lossy_link_ends_as_offline
    shared_pad_with_delay_ends_as_offline
    window_and_sound_change_nothing
    other_inputs_give_another_frame_and_ram
    screenshot_is_a_png_of_the_frame
    another_rom_is_refused
    mistakes_are_explained)
  add_test(NAME Libretro.${case}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/libretro_test.py
      $<TARGET_FILE:retcon-libretro> ${RETCON_LIBRETRO_CORE} ${RETCON_LIBRETRO_ROM}
      Libretro.test_${case})
  set_tests_properties(Libretro.${case} PROPERTIES TIMEOUT 300)
endforeach()
