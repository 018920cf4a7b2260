import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["stfilters"]):
    from fuzz.targets import SEEDS, TARGETS, load_stages

    load_stages()

if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"usage: python -m fuzz {'|'.join(TARGETS)} [-max_total_time=SECONDS]")
name = sys.argv[1]
# libFuzzer adds what it finds to the first folder, so the seeds stay as they are.
corpus = Path(tempfile.gettempdir()) / "stfilters-fuzz" / name
corpus.mkdir(parents=True, exist_ok=True)
defaults = ["-seed=1", "-timeout=20", "-max_len=2048", f"-artifact_prefix={corpus}-"]
atheris.Setup([sys.argv[0], *defaults, *sys.argv[2:], str(corpus), str(SEEDS / name)], TARGETS[name])
atheris.Fuzz()
