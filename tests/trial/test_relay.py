import time

import psycopg
import pytest

from tests.support.storage.postgres import PostgresServer
from tests.support.storage.relay import Relay


def test_the_relay_delays_and_counts_round_trips(postgres):
    with (
        Relay(postgres, milliseconds=200) as relay,
        psycopg.connect(relay.url(postgres.new_database()), autocommit=True) as link,
    ):
        before, began = relay.round_trips(), time.monotonic()
        link.execute("SELECT 1")
        link.execute("SELECT 2")
        assert time.monotonic() - began > 0.39
        assert relay.round_trips() == before + 2
        with link.pipeline():
            for number in range(3):
                link.execute(f"SELECT {number}")
        assert relay.round_trips() == before + 3


def test_a_client_that_does_not_read_holds_up_no_other_and_loses_nothing(postgres):
    with Relay(postgres, milliseconds=2) as relay:
        url = relay.url(postgres.new_database())
        with psycopg.connect(url) as slow:
            slow.pgconn.send_query(b"SELECT repeat('ab', 2000000)")
            assert postgres.sql("SELECT length(%s::text)", "x" * 10**6, url=url) == [(10**6,)]
            assert slow.pgconn.get_result().get_value(0, 0) == b"ab" * 2000000
            assert slow.pgconn.get_result() is None


@pytest.mark.usefixtures("postgres")
def test_the_relay_outlives_a_restart_of_the_database():
    with PostgresServer() as server, Relay(server, milliseconds=2) as relay:
        url = relay.url(server.new_database())
        with psycopg.connect(url, autocommit=True) as link:
            server.stop("immediate")
            with pytest.raises(psycopg.OperationalError):
                link.execute("SELECT 1")
        with pytest.raises(psycopg.OperationalError):
            psycopg.connect(url)
        server.start()
        assert server.sql("SELECT 1", url=url) == [(1,)]
