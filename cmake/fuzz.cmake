# The fuzzer, with the sources that do no I/O. See test/fuzz/run.
set(cores ${hipsec_sources})
list(FILTER cores INCLUDE REGEX "/model/(base|crypto|trust|hip|ike)/|hipsec-(data|core|sa|selector|ip-packet|ip-vetting|reassembly)\\.cc")
list(FILTER cores EXCLUDE REGEX "-protocol[a-z-]*\\.cc|hipsec-symmetric\\.cc")
file(GLOB drivers CONFIGURE_DEPENDS test/fuzz/*.cc)
add_executable(hipsec-fuzz EXCLUDE_FROM_ALL ${cores} ${drivers} test/cpp/hipsec-test-network.cc
                           test/cpp/hipsec-test-script.cc test/cpp/hipsec-test-support.cc)
target_link_libraries(hipsec-fuzz PRIVATE hipsec-headers ${hipsec_libraries})
if(HIPSEC_FUZZ)
  set(checks -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(hipsec-fuzz PRIVATE ${checks} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  target_link_options(hipsec-fuzz PRIVATE ${checks})
  target_precompile_headers(hipsec-fuzz PRIVATE <algorithm> <chrono> <deque> <functional> <map> <memory> <sstream>)
endif()
