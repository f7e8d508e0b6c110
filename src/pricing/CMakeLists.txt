add_library(warpdice_pricing STATIC
  black.cpp checks.cpp engine.cpp finpar.cpp mesh.cpp model.cpp monte_carlo.cpp pde.cpp points.cpp pricer.cpp
  reference_paths.cpp reference_pde.cpp review.cpp schedule.cpp simulation.cpp tables.cpp terms.cpp
  formats/finpar.cpp)
warpdice_source(warpdice_pricing)
warpdice_add_simd(warpdice_pricing cpu/tiles.cpp)
target_link_libraries(warpdice_pricing PUBLIC warpdice_random warpdice_tridiagonal warpdice_plan PRIVATE OpenMP::OpenMP_CXX)

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_pricing PRIVATE cuda/adi.cu cuda/paths.cu)
else()
  target_sources(warpdice_pricing PRIVATE no_cuda.cpp)
endif()

if(TARGET warpdice_json)
  add_library(warpdice_pricing_json STATIC formats/pricing_file.cpp)
  warpdice_source(warpdice_pricing_json)
  target_link_libraries(warpdice_pricing_json PUBLIC warpdice_pricing warpdice_json)
endif()
