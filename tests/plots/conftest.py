import matplotlib.pyplot as plt
import pytest


@pytest.fixture(autouse=True)
def no_windows_and_no_leftover_figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")
