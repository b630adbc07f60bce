# Under contrib/: only the releases of ns-3 that hipsec's suites have passed on.
set(hipsec_ns3_versions 3.44 3.48)
option(HIPSEC_ANY_NS3 "Build hipsec under a release of ns-3 that it was not tested with" OFF)
file(STRINGS ${PROJECT_SOURCE_DIR}/VERSION hipsec_ns3_version LIMIT_COUNT 1)
if(NOT hipsec_ns3_version IN_LIST hipsec_ns3_versions AND NOT HIPSEC_ANY_NS3)
  list(JOIN hipsec_ns3_versions " or " wanted)
  message(FATAL_ERROR "hipsec needs ns-${wanted}, and this is ns-${hipsec_ns3_version}. "
                      "Check out one of those, or try with -DHIPSEC_ANY_NS3=ON and run the suites.")
endif()
