"""The tests are a package, so that folders such as `io` and `data` shadow no other module."""

import pytest

pytest.register_assert_rewrite("tests.helpers")
