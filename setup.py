"""D3M's tools expect a setup.py. The package is described in pyproject.toml."""

from setuptools import setup

setup()
