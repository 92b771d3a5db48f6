# The system's, which has Debian's pip and setuptools, ahead of any other on the PATH.
find_program(RETCON_PYTHON python3 HINTS /usr/bin REQUIRED)

set(dist ${CMAKE_CURRENT_BINARY_DIR}/dist)
set(environment ${CMAKE_CURRENT_BINARY_DIR}/venv)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.py)
add_custom_command(OUTPUT wheel.stamp
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build-wheel ${RETCON_PYTHON} $<TARGET_FILE:retcon_shared>
    ${PROJECT_VERSION} ${CMAKE_CURRENT_BINARY_DIR}
  COMMAND ${CMAKE_COMMAND} -E touch wheel.stamp
  DEPENDS retcon_shared ${sources} build-wheel pyproject.toml tools/docstrings.py ../abi.json
    ../glossary.json ${PROJECT_SOURCE_DIR}/docs/python.md
  COMMENT "Building the Python wheel" VERBATIM)
add_custom_target(retcon_python ALL DEPENDS wheel.stamp)

if(RETCON_TESTS)
  add_test(NAME Python.Install
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/install ${RETCON_PYTHON} ${dist} ${environment})
  set_tests_properties(Python.Install PROPERTIES FIXTURES_SETUP python)

  # The example's player, on the installed wheel.
  set(player "'${environment}/bin/python' -B '${PROJECT_SOURCE_DIR}/examples/tanks/python/main.py'")
  file(GENERATE OUTPUT tanks CONTENT "#!/bin/sh\nexec ${player} \"$@\"\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)

  # They all run against the installed wheel.
  file(GLOB tests CONFIGURE_DEPENDS tests/*_test.py)
  foreach(test IN LISTS tests)
    cmake_path(GET test STEM name)
    add_test(NAME Python.${name} COMMAND ${environment}/bin/python -B -X faulthandler -W error
      -m unittest ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tests)
    set_tests_properties(Python.${name} PROPERTIES FIXTURES_REQUIRED python TIMEOUT 300
      ENVIRONMENT "RETCON_DIST=${dist};RETCON_PYTHON=${RETCON_PYTHON}")
  endforeach()
endif()
