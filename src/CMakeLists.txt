# One target per folder. A layer is compiled with only its own folder and its dependencies'
# folders in view, so an include against the arrows of docs/architecture.md does not build.
function(layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATELY")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(cs_${name} STATIC ${sources})
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${view}/${name} SYMBOLIC)
  target_include_directories(cs_${name} PUBLIC ${view})
  list(TRANSFORM arg_USES PREPEND cs_)
  target_link_libraries(cs_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATELY})
endfunction()

layer(core)
layer(review USES core)
layer(report USES core)
layer(codec USES core PRIVATELY simdjson::simdjson nlohmann_json::nlohmann_json)
layer(sys USES core PRIVATELY system_libraries Threads::Threads)
layer(github USES codec sys)
layer(agents USES codec sys)
layer(store USES codec sys)
layer(notify USES codec sys)
layer(board USES codec sys PRIVATELY nlohmann_json::nlohmann_json)
layer(browser USES codec sys PRIVATELY png_library)
layer(steps USES review report github agents store notify board browser)
layer(cli USES steps PRIVATELY cxxopts::cxxopts)
target_link_libraries(cs_core PUBLIC fmt::fmt)
target_compile_definitions(cs_sys PRIVATE OPENSSL_SUPPRESS_DEPRECATED) # for sha256_hex
target_include_directories(cs_codec SYSTEM PRIVATE ${TOML_INCLUDE_DIR})

# Prompts, queries, page templates and workflows are files, embedded at build time.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  *.md *.graphql *.json *.toml *.html *.css *.txt.in ${PROJECT_SOURCE_DIR}/workflows/*.yml)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}" -DVERSION=${PROJECT_VERSION}
    -DACTION=${COUNTERSIGN_ACTION}
    -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_paths} cmake/embed.cmake VERBATIM)
target_sources(cs_core PRIVATE embedded_files.cpp)

# The command table: cli/commands/NAME.cpp defines add_NAME(CommandTable&).
file(GLOB commands CONFIGURE_DEPENDS cli/commands/*.cpp)
list(TRANSFORM commands REPLACE ".*/(.*)\\.cpp" "\\1")
list(TRANSFORM commands REPLACE ".+" "void add_\\0(CommandTable&)\\\\;\n" OUTPUT_VARIABLE declarations)
list(TRANSFORM commands REPLACE ".+" "  add_\\0(table)\\\\;\n" OUTPUT_VARIABLE calls)
string(CONCAT declarations ${declarations})
string(CONCAT calls ${calls})
configure_file(cli/table.cpp.in command_table.cpp @ONLY)
target_sources(cs_cli PRIVATE command_table.cpp)

add_executable(countersign main.cpp)
target_link_libraries(countersign PRIVATE cs_cli)
target_link_options(countersign PRIVATE -Wl,--gc-sections)
if(COUNTERSIGN_STATIC)
  target_link_options(countersign PRIVATE -static -s)
  target_compile_definitions(countersign PRIVATE COUNTERSIGN_STATIC)
endif()
install(TARGETS countersign)
