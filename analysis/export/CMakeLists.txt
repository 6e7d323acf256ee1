pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
find_program(PROTOC_C protoc-c REQUIRED)

add_custom_command(
  OUTPUT perfetto.pb-c.c perfetto.pb-c.h
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --c_out=. perfetto.proto
  DEPENDS perfetto.proto
)

# Apart from ittg_analysis, so that the viewer does not need protobuf-c.
add_library(ittg_exporters STATIC
  chrome.c
  coz.c
  deflater.c
  flows.c
  folded.c
  nesting.c
  perfetto.c
  presentmon.c
  trace.c
  trace_waits.c
  trace_writer.c
  ${CMAKE_CURRENT_BINARY_DIR}/perfetto.pb-c.c
)
target_include_directories(ittg_exporters SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ittg_exporters PUBLIC ittg_analysis PRIVATE PkgConfig::PROTOBUF_C
                                                                  PkgConfig::ISAL Threads::Threads m)
