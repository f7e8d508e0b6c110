add_library(warpdice_pricing STATIC
  book.cpp checks.cpp finpar.cpp job.cpp methods.cpp pricer.cpp reference_paths.cpp reference_pde.cpp terms.cpp
  typing_errors.cpp workspace.cpp
  formats/finpar.cpp
  market/calendar.cpp market/inputs.cpp market/market.cpp market/validation.cpp
  pde/diffusion.cpp pde/douglas.cpp pde/fitted.cpp pde/mesh.cpp pde/smile.cpp pde/variance.cpp)
warpdice_source(warpdice_pricing)
target_link_libraries(warpdice_pricing PUBLIC warpdice_random warpdice_tridiagonal warpdice_plan)

# Closed forms and calibration
target_sources(warpdice_pricing PRIVATE
  formulas/barrier.cpp formulas/black.cpp formulas/black_options.cpp formulas/differences.cpp formulas/formula.cpp
  formulas/formulas.cpp formulas/greeks.cpp formulas/heston.cpp formulas/two_assets.cpp
  calibration/arbitrage.cpp calibration/calendar.cpp calibration/calibration.cpp calibration/dupire.cpp calibration/guides.cpp
  calibration/heston_fit.cpp calibration/least_squares.cpp calibration/quotes.cpp calibration/row_fit.cpp
  calibration/row_shape.cpp calibration/surface_fit.cpp)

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
  monte_carlo/derivatives.cpp monte_carlo/design_points.cpp monte_carlo/differences.cpp monte_carlo/estimates.cpp
  monte_carlo/fitting.cpp monte_carlo/greeks.cpp monte_carlo/importance.cpp monte_carlo/launcher.cpp monte_carlo/model.cpp
  monte_carlo/points.cpp monte_carlo/price_paths.cpp monte_carlo/problem.cpp monte_carlo/process.cpp
  monte_carlo/program_kernel.cpp monte_carlo/refinement.cpp monte_carlo/schedule.cpp monte_carlo/simulation.cpp
  monte_carlo/tables.cpp monte_carlo/tilt.cpp monte_carlo/time_grid.cpp monte_carlo/valuation.cpp
  program/compiler.cpp program/features.cpp program/graph.cpp program/product.cpp program/program.cpp program/writer.cpp
  regression/basis.cpp regression/policy.cpp script/parser.cpp script/tokens.cpp script/translation.cpp)
warpdice_add_simd(warpdice_pricing cpu/tiles.cpp)
warpdice_add_simd(warpdice_pricing cpu/programs.cpp regression/cpu.cpp)
if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_pricing PRIVATE cuda/programs.cu regression/cuda.cu)
endif()

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_pricing PRIVATE cuda/adi.cu cuda/paths.cu)
else()
  target_sources(warpdice_pricing PRIVATE no_cuda.cpp)
endif()

if(TARGET warpdice_json)
  add_library(warpdice_pricing_json STATIC
    formats/book.cpp formats/book_file.cpp formats/contract_keys.cpp formats/job_keys.cpp formats/job_values.cpp
    formats/market_file.cpp formats/named_files.cpp formats/pricing_file.cpp formats/trade_row.cpp
    formats/calibrated_market.cpp formats/quote_file.cpp)
  warpdice_source(warpdice_pricing_json)
  target_link_libraries(warpdice_pricing_json PUBLIC warpdice_pricing warpdice_json)
endif()
