import pytest
from cubeline.compiler.sweeps.models.serving import Serving
from cubeline.compiler.sweeps.reading import read_workload


@pytest.fixture
def read(tmp_path):
    """Reads a file of this text, without simulating it."""

    def read(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_workload(tmp_path / name, Serving(), needs_chip=True)

    return read
