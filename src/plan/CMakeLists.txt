add_library(warpdice_plan STATIC
  input_guard.cpp inspector.cpp layout.cpp planned.cpp planner.cpp program.cpp runner.cpp
  passes/aliases.cpp order/anneal.cpp passes/body.cpp order/canonical.cpp passes/contents.cpp passes/copies.cpp order/cuts.cpp passes/hazards.cpp
  passes/liveness.cpp order/max_flow.cpp order/order.cpp passes/overwrites.cpp order/polish.cpp passes/recompute.cpp
  passes/rerun_search.cpp order/scheduler.cpp passes/verify.cpp
  formats/arena_chart.cpp formats/buffer_table.cpp
  pack/coarse.cpp pack/fill_lowest.cpp pack/first_fit.cpp pack/pack.cpp pack/packer.cpp pack/pair_search.cpp
  pack/problem.cpp pack/skyline_search.cpp)
warpdice_source(warpdice_plan)
target_link_libraries(warpdice_plan PUBLIC warpdice_io)

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_plan PRIVATE cuda.cpp)
  target_link_libraries(warpdice_plan PRIVATE CUDA::cudart_static)
else()
  target_sources(warpdice_plan PRIVATE no_cuda.cpp)
endif()

if(TARGET warpdice_json)
  add_library(warpdice_plan_json STATIC formats/program_file.cpp)
  warpdice_source(warpdice_plan_json)
  target_link_libraries(warpdice_plan_json PUBLIC warpdice_plan warpdice_json)
endif()
