"""`python -m tests.site.on_postgres COMMAND...` runs tests on a PostgreSQL that lasts as long as they do."""

import os
import subprocess
import sys

from tests.site.services import Postgres, running


class PostgresForRollbacks(Postgres):
    # Tests never commit, so autovacuum would find every table empty, and joins be planned for no rows.
    settings = (*Postgres.settings, "--autovacuum=off")


if __name__ == "__main__":
    with running(PostgresForRollbacks) as postgres:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"TAGREC_TEST_DATABASE_URL": postgres.url}))
