"""Seeded recipes that rebuild the shipped models: `make models` runs them as models/manifest.toml says."""
