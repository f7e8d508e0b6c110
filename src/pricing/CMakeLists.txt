add_library(warpdice_pricing STATIC
  book.cpp checks.cpp finpar.cpp job.cpp methods.cpp pricer.cpp reference_paths.cpp reference_pde.cpp terms.cpp
  typing_errors.cpp workspace.cpp
  formats/finpar.cpp
  market/calendar.cpp market/inputs.cpp market/market.cpp market/validation.cpp
  pde/diffusion.cpp pde/douglas.cpp pde/fitted.cpp pde/mesh.cpp pde/smile.cpp pde/variance.cpp)
warpdice_source(warpdice_pricing)
target_link_libraries(warpdice_pricing PUBLIC warpdice_random warpdice_tridiagonal warpdice_plan)

# Closed forms and calibration
target_sources(warpdice_pricing PRIVATE formulas/black.cpp formulas/formulas.cpp)

# The PDE for one asset
target_sources(warpdice_pricing PRIVATE
  one_asset/adjoint.cpp one_asset/batch.cpp one_asset/greeks.cpp one_asset/heston.cpp one_asset/pde.cpp
  one_asset/refinement.cpp one_asset/setup.cpp)
warpdice_add_simd(warpdice_pricing one_asset/scans.cpp)
if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_pricing PRIVATE one_asset/warps.cu)
  set_source_files_properties(one_asset/warps.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
endif()

# Monte Carlo
target_sources(warpdice_pricing PRIVATE
  monte_carlo/design_points.cpp monte_carlo/estimates.cpp monte_carlo/greeks.cpp monte_carlo/importance.cpp
  monte_carlo/model.cpp monte_carlo/points.cpp monte_carlo/schedule.cpp monte_carlo/simulation.cpp
  monte_carlo/tables.cpp monte_carlo/tilt.cpp monte_carlo/valuation.cpp)
warpdice_add_simd(warpdice_pricing cpu/tiles.cpp)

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
