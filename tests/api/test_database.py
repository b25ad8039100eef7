from alembic import command
from sqlalchemy import text

from evenhand.server.db.migrate import alembic_config
from tests.support.deployment import ForkedDeployment
from tests.support.examples import SMALL_ROWS, SMALL_SPEC


def test_the_migrations_build_exactly_the_models(service, api):
    config = alembic_config()
    with service.db.engine.connect() as connection:
        config.attributes["connection"] = connection
        command.check(config)  # Raises if autogenerate would write anything.
        assert connection.scalar(text("SELECT count(*) FROM alembic_version")) == 1


def test_a_database_from_a_later_release_is_refused(tmp_path):
    with ForkedDeployment(tmp_path) as deployment:
        assert deployment.command("migrate").returncode == 0
        with deployment.db.write() as session:
            session.execute(text("UPDATE alembic_version SET version_num = 'later'"))
        refused = deployment.command("migrate")
    assert (refused.returncode, "later release" in refused.stderr) == (2, True)


def test_an_acknowledged_audit_outlives_a_kill(tmp_path, database_url):
    with ForkedDeployment(tmp_path, database_url=database_url) as deployment:
        server = deployment.serve()
        api = deployment.client()
        queued = [api.post("/v1/audits", json={"spec": SMALL_SPEC, "rows": SMALL_ROWS}) for _ in range(3)]
        server.kill()
        server.wait()
        assert {answer.status_code for answer in queued} == {202}
        deployment.serve()
        for answer in queued:
            # Group a is selected always, and group b half of the time.
            assert deployment.client().ended(answer.json()["id"])["result"]["measurements"][0]["value"] == 0.5
