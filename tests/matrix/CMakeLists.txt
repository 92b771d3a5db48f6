# What scripts/matrix builds for one platform: the core, its tests and the games' rules. Debian has
# no libraries for most of the platforms, so those are compiled from its sources too.
cmake_minimum_required(VERSION 3.25)
project(retcon_matrix LANGUAGES C CXX)

set(SOURCES "" CACHE PATH "Has the folders zstd and fixmath")
set(SUITES "" CACHE STRING "The folders of tests/ to build")
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

# These headers are the same for every platform, unlike others in /usr/include.
set(headers ${PROJECT_BINARY_DIR}/include)
file(COPY /usr/include/hwy /usr/include/libfixmath /usr/include/tl /usr/include/xxhash.h
  /usr/include/zstd.h /usr/include/zstd_errors.h DESTINATION ${headers})
foreach(library FIXMATH HIGHWAY XXHASH ZSTD)
  set(RETCON_${library}_INCLUDE_DIR ${headers})
endforeach()
file(CONFIGURE OUTPUT ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/tl-expected-config.cmake CONTENT "")
add_library(tl::expected INTERFACE IMPORTED)
target_include_directories(tl::expected INTERFACE ${headers})

file(GLOB zstd_sources ${SOURCES}/zstd/lib/common/*.c ${SOURCES}/zstd/lib/*compress/*.c)
add_library(zstd STATIC ${zstd_sources})
# Optimising it takes longer than all that it does here.
target_compile_options(zstd PRIVATE -O0 -DZSTD_DISABLE_ASM -DZSTD_NO_INLINE -DDYNAMIC_BMI2=0)
set(RETCON_ZSTD_LIBRARY zstd)

file(GLOB fixmath_sources ${SOURCES}/fixmath/libfixmath/fix16*.c)
add_library(fixmath STATIC ${fixmath_sources})
set(RETCON_FIXMATH_LIBRARY fixmath)
set(FIXMATH_LIBRARY fixmath)

set(gtest_disable_pthreads ON)
set(INSTALL_GTEST OFF)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL SYSTEM)
foreach(library gtest gtest_main gmock)
  target_compile_options(${library} PRIVATE -O0 -w)
endforeach()

set(RETCON_FIXED ON)
set(RETCON_UDP OFF)
add_subdirectory(${root} retcon)

# As in the presets, each of the rest is compiled as one file.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
include(GoogleTest)
foreach(game arena duel mixer)
  add_subdirectory(${root}/games/${game} games/${game} EXCLUDE_FROM_ALL)
endforeach()
foreach(suite IN LISTS SUITES)
  add_subdirectory(${root}/tests/${suite} tests/${suite})
endforeach()
