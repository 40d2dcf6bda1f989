"""docs/aws.md, as far as it can be run here."""

import os
import re
import subprocess
from urllib.parse import urlsplit

from infra.options import Options
from tests.infra.fixtures import ROOT

PAGE = (ROOT / "docs/aws.md").read_text()


def test_every_option_is_listed():
    table = PAGE.partition("## Options")[2].partition("\n## ")[0]
    named = [name for row in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE) for name in re.findall(r"`(\w+)`", row)]
    assert sorted(named) == sorted(Options.model_fields)


def test_a_dump_restores_keys_credits_and_the_functions_access(on_aws, postgres_url, postgres_programs, tmp_path):
    url, customer = urlsplit(postgres_url), on_aws.customer()
    variables = {"PGHOST": url.hostname, "PGPORT": str(url.port), "PGUSER": "postgres", "PGDATABASE": url.path[1:]}
    for command in re.findall(r"^(?:pg_dump|psql) .*", PAGE, re.MULTILINE):
        customer.paint()
        subprocess.run(
            f"{postgres_programs}/{command}", shell=True, cwd=tmp_path, env=os.environ | variables, check=True
        )
    assert customer.credits == 99
    assert customer.paint()["status"] == "succeeded"
