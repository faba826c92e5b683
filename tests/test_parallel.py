import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from symreg.parallel import spread


def test_results_keep_their_order():
    assert list(spread(math.factorial, [9, 0, 3, 5])) == [362880, 1, 6, 120]


def test_an_error_reaches_the_caller():
    with pytest.raises(ValueError, match="negative"):
        list(spread(math.factorial, [1, -1, 2]))


def test_it_works_from_a_thread():
    with ThreadPoolExecutor(1) as threads:
        assert threads.submit(list, spread(abs, [-1, -2])).result() == [1, 2]
