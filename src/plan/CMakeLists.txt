add_library(warpdice_plan STATIC
  passes/aliases.cpp passes/body.cpp passes/contents.cpp passes/copies.cpp passes/hazards.cpp inspector.cpp passes/liveness.cpp passes/order.cpp planner.cpp passes/polish.cpp
  input_guard.cpp program.cpp runner.cpp passes/verify.cpp
  formats/arena_chart.cpp formats/buffer_table.cpp
  pack/coarse.cpp pack/fill_lowest.cpp pack/first_fit.cpp pack/pack.cpp pack/packer.cpp pack/pair_search.cpp
  pack/problem.cpp pack/skyline_search.cpp)
warpdice_source(warpdice_plan)
target_link_libraries(warpdice_plan PUBLIC warpdice_io)

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_plan PRIVATE cuda.cpp)
else()
  target_sources(warpdice_plan PRIVATE no_cuda.cpp)
endif()

if(TARGET warpdice_json)
  add_library(warpdice_plan_json STATIC formats/program_file.cpp)
  warpdice_source(warpdice_plan_json)
  target_link_libraries(warpdice_plan_json PUBLIC warpdice_plan warpdice_json)
endif()
