# Builds against ns-3's PyPI wheel, or as a module when the tree stands under ns-3's contrib/.
if(NOT COMMAND build_lib)
  cmake_minimum_required(VERSION 3.22)
  project(hipsec LANGUAGES CXX)
endif()

include(cmake/dependencies.cmake)
include(cmake/embed-data.cmake)

file(GLOB_RECURSE hipsec_sources CONFIGURE_DEPENDS model/*.cc helper/*.cc)
file(GLOB_RECURSE hipsec_headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} model/*.h helper/*.h)
file(GLOB hipsec_tests CONFIGURE_DEPENDS test/cpp/*-test.cc test/cpp/hipsec-test-*.cc)
hipsec_embed_data(${CMAKE_CURRENT_BINARY_DIR}/hipsec-data.cc)
list(APPEND hipsec_sources ${CMAKE_CURRENT_BINARY_DIR}/hipsec-data.cc)

set(hipsec_ns3_modules
    core network internet traffic-control virtual-net-device mobility propagation spectrum wifi
    lr-wpan sixlowpan point-to-point applications internet-apps energy flow-monitor olsr
)

if(COMMAND build_lib)
  include_directories(SYSTEM ${hipsec_include_dirs})
  build_lib(
    LIBNAME hipsec
    SOURCE_FILES ${hipsec_sources}
    HEADER_FILES ${hipsec_headers}
    LIBRARIES_TO_LINK ${hipsec_ns3_modules} ${hipsec_libraries}
    TEST_SOURCES ${hipsec_tests}
  )
else()
  include(cmake/standalone.cmake)
endif()
