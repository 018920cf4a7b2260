"""What `--forbid-skips` lets pass."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("source", "options", "passes"),
    [
        ("pytest.importorskip('not_installed')", [], True),
        ("pytest.importorskip('not_installed')", ["--forbid-skips"], False),
        ("@pytest.mark.skipif(True, reason='needs jq')\ndef test(): pass", ["--forbid-skips"], False),
        ("def test(): pytest.skip('needs jq')", ["--forbid-skips"], False),
        ("def test(): pytest.skip('root may write anywhere')", ["--forbid-skips"], True),
        ("@pytest.mark.xfail\ndef test(): assert False", ["--forbid-skips"], True),
    ],
)
def test_a_skip_fails_only_if_it_is_forbidden_and_curable(tmp_path, source, options, passes):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / "test_good.py").write_text("def test(): pass\n")
    (tmp_path / "test_skipped.py").write_text(f"import pytest\n{source}\n")
    done = subprocess.run([sys.executable, "-m", "pytest", *options], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode == 0, "install it in .ci/run" in done.stdout) == (passes, not passes)
