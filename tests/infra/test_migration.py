from unittest.mock import Mock

import pytest

from deepconvart.errors import ServiceError
from deepconvart.service import deployment
from deepconvart.service.adapters.database import Database


def test_the_migration_outlasts_a_cluster_that_is_not_ready(on_aws, monkeypatch):
    monkeypatch.setattr(deployment, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(
        Database, "migrate", migrate := Mock(side_effect=[ServiceError("database_waking", "")] * 2 + [None])
    )
    on_aws.invoke("migrate", {})
    assert migrate.call_count == 3


def test_the_migration_gives_up_in_time():
    database = Mock(**{"migrate.side_effect": ServiceError("database_waking", "")})
    with pytest.raises(ServiceError):
        deployment.prepare_database(database, retry_seconds=-1)
    database.engine.dispose.assert_called_once()
