# The core, the testkit and the driver as one wasm module. It needs no JavaScript glue: src/host.ts
# gives it all that it imports.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_CXX_COMPILER_TARGET wasm32-wasi)
project(retcon_wasm LANGUAGES C CXX)

set(ZSTD "" CACHE PATH "The source of zstd")
set(EXPORTS "" CACHE FILEPATH "Linker options that name the functions to export")
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)

# These headers are the same for every platform, unlike others in /usr/include.
set(headers ${PROJECT_BINARY_DIR}/include)
file(COPY /usr/include/hwy /usr/include/tl /usr/include/xxhash.h DESTINATION ${headers})
include_directories(SYSTEM ${headers} ${ZSTD}/lib)
include_directories(include ${root}/include ${root}/transports)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_compile_definitions(NDEBUG)
# Fused multiply-add would make floats differ from other platforms'.
add_compile_options(-ffp-contract=off -mbulk-memory -mnontrapping-fptoint -fno-rtti)

file(GLOB sources CONFIGURE_DEPENDS ${root}/src/*/*.cpp)
add_library(core OBJECT ${sources})
target_include_directories(core PRIVATE ${root}/src)
target_compile_options(core PRIVATE -O2 -fno-exceptions)

file(GLOB sources CONFIGURE_DEPENDS ${root}/testkit/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(guard|profile|random_scenario|soak)\\.cpp$")
add_library(testkit OBJECT ${sources})
target_compile_options(testkit PRIVATE -Os)

file(GLOB sources CONFIGURE_DEPENDS ${root}/transports/driver/*.cpp)
list(FILTER sources EXCLUDE REGEX "cipher\\.cpp$")
add_library(driver OBJECT ${sources})
target_compile_options(driver PRIVATE -Os)
set_target_properties(core testkit driver PROPERTIES UNITY_BUILD ON)

file(GLOB sources ${ZSTD}/lib/common/*.c ${ZSTD}/lib/*compress/*.c)
add_library(zstd OBJECT ${sources})
target_compile_options(zstd PRIVATE -Oz -DZSTD_DISABLE_ASM -DZSTD_NO_INLINE -DDYNAMIC_BMI2=0
  -DZSTD_STRIP_ERROR_STRINGS)

add_executable(retcon.wasm callbacks.c)
target_link_libraries(retcon.wasm PRIVATE core testkit driver zstd)
set_target_properties(retcon.wasm PROPERTIES LINK_DEPENDS ${EXPORTS})
target_link_options(retcon.wasm PRIVATE -mexec-model=reactor -fno-exceptions @${EXPORTS}
  "LINKER:--strip-all,--stack-first,-z,stack-size=1048576,--max-memory=2147483648")
