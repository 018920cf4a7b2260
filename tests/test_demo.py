import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_demo_shows_the_readmes_posts_and_incidents_and_leaves_a_map(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), str(ROOT / "bin"), os.environ["PATH"]])
    command = ["bash", ROOT / "examples" / "demo.sh"]
    shown = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PATH": path}, encoding="utf-8")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    posts, incidents = re.search(r"```text\n(.*?)```", readme, re.DOTALL)[1].split("\n\n")
    assert posts in shown
    assert incidents in shown
    assert re.search(r"explosion +injured: at least, approximate", shown)
    folder = tmp_path / "build" / "demo"
    points = json.loads((folder / "incidents.geojson").read_bytes())["features"]
    assert [point["properties"]["kind"] for point in points] == ["explosion", "flood", "road-accident", "storm"]
    assert "Karlovo" in (folder / "report.html").read_text(encoding="utf-8")
