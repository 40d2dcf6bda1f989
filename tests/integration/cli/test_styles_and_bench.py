import re
from pathlib import Path

import pytest

from deepconvart.styles.presets import presets


def test_an_added_style_is_listed_and_outlives_its_file(run, photo, painting):
    photo.save("me.jpg")
    painting.save("art.jpg")
    assert run("styles", "add", "My Art", "art.jpg").status == 0
    Path("art.jpg").unlink()
    listed = run("styles", "list").out
    assert len(listed) == len(presets()) + 1
    assert listed[-1].startswith("my-art ")
    assert any("The Starry Night; Vincent van Gogh, 1889" in line for line in listed)
    assert run("paint", "me.jpg", "--style", "my-art", "-o", "out.jpg") == (0, ["out.jpg"], [])


def test_bench_compares_each_pipeline_with_the_baseline(run):
    status, table, _ = run("bench", "--size", "256", "--rounds", "1", "--no-commands")
    assert status == 0
    rows = re.findall(r"│ (\S.*?) +│ ([\d,]+) +│ ([\d.]+)x", "\n".join(table))
    milliseconds = {name: int(time.replace(",", "")) for name, time, _ in rows}
    assert len(rows) == 8
    for name, _, ratio in rows:  # both columns are rounded
        expected = milliseconds["Textbook AdaIN"] / milliseconds[name]
        assert float(ratio) == pytest.approx(expected, abs=0.06 + expected / milliseconds[name])
    assert "12 MP" in next(line for line in table if "x " in line)
    assert sum("DeepConvArt" in line for line in table) == 4
