cmake_minimum_required(VERSION 3.25)
project(countersign VERSION 0.1.0 LANGUAGES CXX)

option(COUNTERSIGN_STATIC "Link a fully static binary; needs the archives from scripts/deps" OFF)
option(COUNTERSIGN_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(COUNTERSIGN_TESTS "Build the tests and the stand-ins" OFF)
set(COUNTERSIGN_ACTION "" CACHE STRING "OWNER/REPO@REF of the action that `init` pins by default")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Designated initialisers leave out defaulted members on purpose. In a unity build GCC takes each
# source file for a header, and so objects to its private types.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
if(COUNTERSIGN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(src/cmake/libraries.cmake)
add_subdirectory(src)

if(COUNTERSIGN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
