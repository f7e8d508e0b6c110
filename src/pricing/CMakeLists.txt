add_library(warpdice_pricing STATIC
  black.cpp checks.cpp finpar.cpp pricer.cpp reference_paths.cpp reference_pde.cpp typing_errors.cpp workspace.cpp
  formats/finpar.cpp
  monte_carlo/design_points.cpp monte_carlo/estimates.cpp monte_carlo/greeks.cpp monte_carlo/importance.cpp
  monte_carlo/model.cpp monte_carlo/points.cpp monte_carlo/schedule.cpp monte_carlo/simulation.cpp
  monte_carlo/tables.cpp monte_carlo/terms.cpp monte_carlo/tilt.cpp monte_carlo/valuation.cpp
  pde/diffusion.cpp pde/douglas.cpp pde/fitted.cpp pde/mesh.cpp pde/smile.cpp pde/variance.cpp)
warpdice_source(warpdice_pricing)
warpdice_add_simd(warpdice_pricing cpu/tiles.cpp)
target_link_libraries(warpdice_pricing PUBLIC warpdice_random warpdice_tridiagonal warpdice_plan)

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
