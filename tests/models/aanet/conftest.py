import pytest


@pytest.fixture(autouse=True, scope="package")
def one_thread():
    """Tensors this small are quicker so."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
