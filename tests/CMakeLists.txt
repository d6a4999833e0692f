find_package(Catch2 3 REQUIRED)
find_package(rapidcheck REQUIRED)
find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)

# Tests spend their time in the binary under test, so they are built for compile speed.
add_compile_options(-O0)

# The stand-ins and the harness share no code with the product: they would share its mistakes.
file(GLOB_RECURSE rig_sources CONFIGURE_DEPENDS standin/*.cpp support/*.cpp)
add_library(rig STATIC ${rig_sources})
target_include_directories(rig PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(rig SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
target_link_libraries(rig PUBLIC nlohmann_json::nlohmann_json fmt::fmt Threads::Threads system_libraries Catch2::Catch2)

# Each folder below unit/ and scenarios/ is one executable, such as unit_core.
foreach(kind unit scenarios)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*/*.cpp)
  list(TRANSFORM sources REPLACE ".*/([^/]+)/[^/]+" "\\1" OUTPUT_VARIABLE areas)
  list(REMOVE_DUPLICATES areas)
  foreach(area IN LISTS areas)
    file(GLOB sources ${kind}/${area}/*.cpp)
    add_executable(${kind}_${area} ${sources})
    target_link_libraries(${kind}_${area} PRIVATE Catch2::Catch2WithMain)
    if(kind STREQUAL unit)
      target_link_libraries(${kind}_${area} PRIVATE cs_cli rapidcheck)
    else()
      target_link_libraries(${kind}_${area} PRIVATE rig)
      add_dependencies(${kind}_${area} countersign)
    endif()
    add_test(NAME ${kind}_${area} COMMAND ${kind}_${area})
    set_tests_properties(${kind}_${area} PROPERTIES LABELS ${kind})
  endforeach()
endforeach()
