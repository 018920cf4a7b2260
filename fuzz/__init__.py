"""Coverage-guided fuzzing of our own parsers, with atheris: python -m fuzz TARGET [libFuzzer's options]."""
