"""Speed and quality against peers. Run `python -m benchmarks` from the project's root."""
