import pytest

import insitu


@pytest.fixture
def load(tmp_path):
    def loaded(text):
        (tmp_path / "suite.yml").write_text(text, encoding="utf-8")
        return insitu.load_suite(tmp_path / "suite.yml")

    return loaded
