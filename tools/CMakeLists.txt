profconv_layer(tools)
target_link_libraries(profconv_tools PUBLIC profconv_readers profconv_transforms profconv_writers)
target_compile_definitions(profconv_tools PRIVATE PROFCONV_VERSION="${PROJECT_VERSION}")

# Everything but main(), for the executable, the tests and the fuzzers.
add_library(profconv_all INTERFACE)
foreach(layer core readers transforms writers tools)
  target_link_libraries(profconv_all INTERFACE profconv_${layer} $<TARGET_OBJECTS:profconv_${layer}>)
endforeach()

add_executable(profconv main.cc)
target_link_libraries(profconv PRIVATE profconv_all)
install(TARGETS profconv)

foreach(link filter symbolize to-callgrind to-collapsed to-pprof to-csv to-perf-script to-flamegraph to-dot to-stream)
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  file(CREATE_LINK profconv ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${link} SYMBOLIC)
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${link} TYPE BIN)
endforeach()
