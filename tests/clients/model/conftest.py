import pytest
from protocols import Chat, Messages, Responses


@pytest.fixture(params=[Chat, Responses, Messages])
def protocol(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["plain", "streamed"])
def streamed(request):
    return request.param
