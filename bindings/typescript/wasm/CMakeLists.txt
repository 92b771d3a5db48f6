# The core, the testkit, the driver and encryption as one wasm module. It needs no JavaScript glue:
# src/host.ts gives it all that it imports.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_CXX_COMPILER_TARGET wasm32-wasi)
project(retcon_wasm LANGUAGES C CXX)

set(ZSTD "" CACHE PATH "The source of zstd")
set(SODIUM "" CACHE PATH "The source of libsodium")
set(EXPORTS "" CACHE FILEPATH "Linker options that name the functions to export")
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)

# These headers are the same for every platform, unlike others in /usr/include.
set(headers ${PROJECT_BINARY_DIR}/include)
file(COPY /usr/include/hwy /usr/include/sodium /usr/include/sodium.h /usr/include/tl
  /usr/include/xxhash.h DESTINATION ${headers})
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
list(FILTER sources EXCLUDE REGEX "/(no_guard|profile|random_scenario|soak)\\.cpp$")
add_library(testkit OBJECT ${sources})
target_compile_options(testkit PRIVATE -Os)

file(GLOB sources CONFIGURE_DEPENDS ${root}/transports/driver/*.cpp)
add_library(driver OBJECT ${sources})
target_compile_options(driver PRIVATE -Os)

file(GLOB sources CONFIGURE_DEPENDS ${root}/transports/secure/*.cpp)
add_library(secure OBJECT ${sources})
target_compile_options(secure PRIVATE -Os)
set_target_properties(core testkit driver secure PROPERTIES UNITY_BUILD ON)

file(GLOB sources ${ZSTD}/lib/common/*.c ${ZSTD}/lib/*compress/*.c)
add_library(zstd OBJECT ${sources})
target_compile_options(zstd PRIVATE -Oz -DZSTD_DISABLE_ASM -DZSTD_NO_INLINE -DDYNAMIC_BMI2=0
  -DZSTD_STRIP_ERROR_STRINGS)

# Only the portable versions of what Retcon calls, and of what sodium_init does.
set(sodium ${SODIUM}/src/libsodium)
set(sources sodium/core.c sodium/runtime.c sodium/utils.c crypto_aead/*chacha20poly1305/sodium/*.c
  crypto_core/ed25519/ref10/*.c crypto_core/hchacha20/*.c crypto_generichash/*.c
  crypto_generichash/blake2b/ref/*-ref.c crypto_generichash/blake2b/ref/generichash*.c crypto_kx/*.c
  crypto_onetimeauth/poly1305/*.c crypto_onetimeauth/poly1305/donna/*.c
  crypto_pwhash/argon2/argon2-core.c crypto_pwhash/argon2/*-ref.c crypto_scalarmult/*.c
  crypto_scalarmult/curve25519/*.c crypto_scalarmult/curve25519/ref10/*.c crypto_shorthash/*.c
  crypto_shorthash/siphash24/ref/*siphash24_ref.c crypto_stream/chacha20/*.c
  crypto_stream/chacha20/ref/*.c crypto_stream/salsa20/*.c crypto_stream/salsa20/ref/*.c
  crypto_core/salsa/ref/*.c crypto_verify/sodium/*.c randombytes/*.c randombytes/sysrandom/*.c)
list(TRANSFORM sources PREPEND ${sodium}/)
file(GLOB sources ${sources})
add_library(sodium OBJECT ${sources})
target_include_directories(sodium PRIVATE ${sodium}/include/sodium)
target_compile_options(sodium PRIVATE -Os -w -DCONFIGURED -DNATIVE_LITTLE_ENDIAN -DHAVE_WEAK_SYMBOLS
  -D_WASI_EMULATED_SIGNAL)

add_executable(retcon.wasm callbacks.c exhaustion.cpp)
target_link_libraries(retcon.wasm PRIVATE core testkit driver secure zstd sodium)
set_target_properties(retcon.wasm PROPERTIES LINK_DEPENDS ${EXPORTS})
target_link_options(retcon.wasm PRIVATE -mexec-model=reactor -fno-exceptions @${EXPORTS}
  "LINKER:--export=__stack_pointer,--strip-all,--stack-first,-z,stack-size=1048576,--max-memory=2147483648")
