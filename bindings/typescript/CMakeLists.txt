set(out ${CMAKE_CURRENT_BINARY_DIR})
set(root ${PROJECT_SOURCE_DIR})

file(GLOB_RECURSE inputs CONFIGURE_DEPENDS * ${root}/examples/tanks/browser/*
  ${root}/examples/tanks/node/* ${root}/tests/compatibility/typescript/*
  ${root}/include/* ${root}/src/* ${root}/testkit/*
  ${root}/transports/driver/* ${root}/transports/impairment/* ${root}/transports/secure/*)
list(FILTER inputs EXCLUDE REGEX "/api\\.txt$")
add_custom_command(OUTPUT built COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build ${out}
  DEPENDS ${inputs} ../abi.json ../glossary.json COMMENT "Building the npm package")
add_custom_target(typescript ALL DEPENDS built)

file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tests CONFIGURE_DEPENDS tests/*.test.ts)
list(TRANSFORM suites REPLACE "\\.test\\.ts$" "")
foreach(suite IN LISTS suites)
  add_test(NAME typescript.${suite}
    COMMAND ${out}/node/bin/node --enable-source-maps out/tests/${suite}.test.js)
  set_tests_properties(typescript.${suite} PROPERTIES TIMEOUT 300
    ENVIRONMENT "RETCON_SOURCE=${root};RETCON_TANKS=$<TARGET_FILE:tanks>"
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${out}/node/bin)
endforeach()
