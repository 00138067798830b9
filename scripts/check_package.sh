#!/usr/bin/env bash
# Builds the sdist, and the wheel from it, then uses that wheel away from the checkout.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"${PYTHON:-python3}" -m venv build-tools
"${PYTHON:-python3}" -m venv installed
build-tools/bin/pip install --quiet --disable-pip-version-check -c "$project/constraints.txt" build
build-tools/bin/python -m build --outdir dist "$project" > build.log 2>&1 || { cat build.log; exit 1; }
installed/bin/pip install --quiet --disable-pip-version-check -c "$project/constraints.txt" dist/*.whl

export SCHEDULER_HOME=$work/home SCHEDULER_CRONTAB=$work/no-crontab
unset SCHEDULER_STORE PYTHONPATH
cmp installed/share/man/man1/scheduler.1 "$project/docs/scheduler.1"
installed/bin/scheduler schema | installed/bin/python -m json.tool > /dev/null
installed/bin/scheduler flow schema | installed/bin/python -m json.tool > /dev/null
echo WORD=installed > job.env
installed/bin/scheduler add packaged --daily 02:30 --zone UTC --env-file job.env \
  --command 'test "$WORD" = installed' > /dev/null 2>&1
installed/bin/scheduler run packaged --wait
installed/bin/python -P "$project/scripts/check_installed.py"

mkdir -p "$project/dist"
cp -v dist/* "$project/dist"
