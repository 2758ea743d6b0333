import pytest
from paper_data import no_network


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr("tallyrule.paper.datasets.fetch_openml", no_network)
