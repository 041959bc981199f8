import pytest

from svmlab import InvalidInputError, read_data


@pytest.fixture
def save(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    return lambda content, *label, **options: read_data(save(content), *label, **options)


@pytest.fixture
def refused(read):
    def refused(content, *label, **options):
        with pytest.raises(InvalidInputError) as caught:
            read(content, *label, **options)
        return str(caught.value)

    return refused
