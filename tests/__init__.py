"""The tests are a package, so that folders such as `io` and `data` shadow no other module."""
