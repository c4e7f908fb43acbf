"""Bounds on the kernel's paths, from its linked binary. docs/timing-analysis.md has the method."""
