import pytest
import warpdice as wd


def need(backend):
    if f"{backend}:0" not in wd.devices():
        pytest.skip(f"{backend} is not available")
    return backend


@pytest.fixture(params=["cpu", "cuda", "opencl"])
def device(request):
    return "cpu" if request.param == "cpu" else need(request.param)


@pytest.fixture(params=["cpu", "cuda"])
def cpu_or_cuda(request):
    return "cpu" if request.param == "cpu" else need(request.param)


@pytest.fixture
def cuda():
    return need("cuda")
