from typing import NamedTuple

import pytest

from deepconvart.cli import main


class Outcome(NamedTuple):
    status: int
    out: list[str]
    errors: list[str]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["deepconvart", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *(text.splitlines() for text in capsys.readouterr()))

    return run
