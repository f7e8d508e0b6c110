#include <exception>
#include <memory>

#include "plan/recording.hpp"
#include "runtime/cuda/launch.hpp"

namespace warpdice::plan {

std::function<void()> record_graph(const Device& device, const std::function<void(const Device&)>& work) {
  using runtime::cuda::check;
  const runtime::cuda::CurrentDevice current(device);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream to record");
  const std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_owner(stream, cudaStreamDestroy);

  // Relaxed, so that an action may load a kernel or make a table on its first call.
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "recording a graph");
  std::exception_ptr error;
  try {
    work(Device::cuda(device.index(), stream));
  } catch (...) {
    error = std::current_exception();
  }
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &graph);
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> graph_owner(graph, cudaGraphDestroy);
  if (error) {
    cudaGetLastError();
    std::rethrow_exception(error);
  }
  check(status, "recording a graph");

  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiateWithFlags(&ready, graph, 0), "preparing a graph");
  return [device, owner = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
    const runtime::cuda::CurrentDevice launching(device);
    check(cudaGraphLaunch(owner.get(), device.cuda_stream()), "launching a graph");
  };
}

}  // namespace warpdice::plan
